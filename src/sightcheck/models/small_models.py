"""Which models are too small to lead a search."""

import re

MOST_PARAMETERS = 4e9
_SIZE = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)([mb])(?![a-z])")


def is_small(name: str) -> bool:
    """By its name, which is all that an endpoint tells."""
    name = name.rstrip("/").rsplit("/", 1)[-1].casefold()
    sizes = [float(count) * (1e9 if unit == "b" else 1e6) for count, unit in _SIZE.findall(name)]
    return max(sizes) < MOST_PARAMETERS if sizes else "smol" in name
