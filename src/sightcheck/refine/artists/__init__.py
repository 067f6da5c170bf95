"""Real generators and editors: diffusers pipelines, and servers of the OpenAI images API."""

from sightcheck.refine.artists.opening import open_artists

__all__ = ["open_artists"]
