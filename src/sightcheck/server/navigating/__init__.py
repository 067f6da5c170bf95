"""/v1/navigate."""
