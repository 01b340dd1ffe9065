"""The component `headsup_lm`."""
