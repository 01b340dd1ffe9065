"""The spaCy side: factories, extensions, scorers, readers and serialisation."""
