"""A simulated image model for the generated scenes, and judges that read its pictures exactly."""

from sightcheck.refine.world.checker import check
from sightcheck.refine.world.painter import Painter
from sightcheck.refine.world.perfect import PerfectVerifier
from sightcheck.refine.world.prompts import Prompt, draw_prompts

__all__ = ["Painter", "PerfectVerifier", "Prompt", "check", "draw_prompts"]
