"""Users' documents into records: a reader for each kind."""
