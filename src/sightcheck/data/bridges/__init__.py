"""Drawn bridges with defects of known severity: the views of a generated inspection."""
