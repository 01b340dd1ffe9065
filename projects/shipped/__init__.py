"""Making the shipped rankings, cues and scorers."""
