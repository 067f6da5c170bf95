"""/v1/refine."""
