"""Languages: what their codes mean, and which one a text is in."""
