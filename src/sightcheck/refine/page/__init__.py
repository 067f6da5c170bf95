"""A refinement's rounds, as a page."""

from sightcheck.refine.page.rounds import write_rounds_page

__all__ = ["write_rounds_page"]
