"""Generated inspections: drawn bridges, with questions whose answers and evidence are known."""

from sightcheck.inspection.world.layout import is_generated, write_inspections
from sightcheck.inspection.world.questions import QUESTIONS

__all__ = ["QUESTIONS", "is_generated", "write_inspections"]
