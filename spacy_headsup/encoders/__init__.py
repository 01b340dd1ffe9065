"""From sentences to word states and attention."""
