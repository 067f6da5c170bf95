"""The readers of users' text, JSON, YAML and CSV, and the limits that they share."""
