"""Generated houses, and episodes in them."""
