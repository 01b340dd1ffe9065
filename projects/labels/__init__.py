"""Training and scoring the shipped labellers."""
