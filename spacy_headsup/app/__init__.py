"""The app: a page on which to use the commands without a terminal."""
