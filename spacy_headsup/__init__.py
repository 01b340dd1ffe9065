"""Constituency trees for any spaCy pipeline, without a treebank."""
