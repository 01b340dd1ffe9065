"""Our outputs, each reader beside its writer. Only `docbin` imports spaCy."""
