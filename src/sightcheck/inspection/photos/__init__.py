"""An inspection's photos: from a folder, a PDF report or a BridgeEQA bridge."""

from sightcheck.inspection.photos.collection import MAX_PHOTOS, Photos
from sightcheck.inspection.photos.opening import open_photos

__all__ = ["MAX_PHOTOS", "Photos", "open_photos"]
