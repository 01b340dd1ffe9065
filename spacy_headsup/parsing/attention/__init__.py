"""The paper's method: rank attention heads on raw text, and merge the best heads' trees."""
