"""Training and scoring the shipped small models."""
