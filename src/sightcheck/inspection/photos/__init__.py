"""An inspection's photos: from a folder, a PDF report or a BridgeEQA bridge."""

from sightcheck.inspection.photos.collection import Photos
from sightcheck.inspection.photos.opening import open_photos

__all__ = ["Photos", "open_photos"]
