"""The labeller and the small model for many languages."""
