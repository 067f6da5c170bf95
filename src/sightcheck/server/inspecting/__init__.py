"""/v1/inspect."""
