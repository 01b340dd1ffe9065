"""From an encoder's wordpieces to words, head ranking, the choice of K, and ensembles."""
