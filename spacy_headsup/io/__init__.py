"""All that touches the disk: text in, safe writes and versioned formats."""
