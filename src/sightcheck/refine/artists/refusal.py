"""A model that will not draw, as opposed to one that cannot."""

from sightcheck.core.errors import SampleError


class Refusal(SampleError):
    """A content policy or a safety checker withheld the picture."""
