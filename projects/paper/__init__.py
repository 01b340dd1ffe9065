"""The data, and the tables of the paper and of our methods."""
