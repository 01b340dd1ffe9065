"""Where sentences end, on plain strings."""
