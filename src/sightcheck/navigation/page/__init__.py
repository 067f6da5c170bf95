"""An episode's replay, as a page."""

from sightcheck.navigation.page.replay import ending, render_replay, write_replay

__all__ = ["ending", "render_replay", "write_replay"]
