"""The component `headsup_grammar`."""
