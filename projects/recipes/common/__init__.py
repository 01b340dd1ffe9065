"""What the recipes are built from. Nothing here ships a file by itself."""
