"""An episode's replay, as a page."""

from sightcheck.navigation.page.replay import PAGE, ending, render_replay, write_replay

__all__ = ["PAGE", "ending", "render_replay", "write_replay"]
