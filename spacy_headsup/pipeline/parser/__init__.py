"""The component `headsup_parser`."""
