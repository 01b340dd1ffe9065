"""The spaCy side: factories, extensions, scorers, readers and serialisation."""

# Importing spaCy registers the factories. That must not happen while a module here is half read.
import spacy  # noqa: F401
