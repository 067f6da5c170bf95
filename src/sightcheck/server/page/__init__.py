"""The page at /, and the corrections that people make there."""
