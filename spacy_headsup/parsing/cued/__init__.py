"""Span scores from attention, from counts on raw text and from punctuation."""
