"""Our outputs, each reader beside its writer."""
