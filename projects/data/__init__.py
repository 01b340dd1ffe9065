"""Getting the data, preparing it, and reading it."""
