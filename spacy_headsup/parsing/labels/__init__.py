"""Labelled, flat trees with tags. This is supervised: it learns from treebanks."""
