"""What the components store in a Doc, and the getters that read it."""
