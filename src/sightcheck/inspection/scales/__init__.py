"""Rating scales, which are data: NBI ships, and a user's own is a YAML or CSV file."""

from sightcheck.inspection.scales.files import open_scale
from sightcheck.inspection.scales.scale import Level, Rating, Scale

__all__ = ["Level", "Rating", "Scale", "open_scale"]
