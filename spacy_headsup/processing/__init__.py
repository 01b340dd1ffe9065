"""What the commands share: a corpus with its languages, its pipelines, and its trees."""
