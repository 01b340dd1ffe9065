"""A pipeline over a corpus."""
