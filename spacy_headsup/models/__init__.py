"""Every stored model: its files, their checksums, what ships, and the migrations."""
