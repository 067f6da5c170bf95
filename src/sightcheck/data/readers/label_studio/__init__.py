"""Label Studio's own exports: JSON, JSON-MIN and CSV."""
