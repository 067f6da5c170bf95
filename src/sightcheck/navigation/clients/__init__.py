"""Files that run in a robot's own, older Python. They import nothing from sightcheck."""
