"""Corpora as streams of records, and output in shards. Nothing here knows of spaCy."""
