"""The `headsup` command, one file for each subcommand."""
