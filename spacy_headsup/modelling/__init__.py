"""What every trained model shares: the loop, the vocabulary, the recipe and the saved form."""
