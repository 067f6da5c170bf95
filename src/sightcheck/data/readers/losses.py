"""Exports from which a tool has left shapes out. Their files show no sign of it, so the user is told."""

from pathlib import Path

from sightcheck.core.progress import say

LABEL_STUDIO, CVAT = "Label Studio", "CVAT"
_WHOLE_EXPORTS = {LABEL_STUDIO: "JSON", CVAT: "CVAT for images 1.1"}
_LOSSES = {
    (LABEL_STUDIO, "COCO"): "leaves out ellipses, and misplaces rotated boxes",
    (LABEL_STUDIO, "Pascal VOC"): "leaves out polygons and ellipses, and misplaces rotated boxes",
    (LABEL_STUDIO, "YOLO"): "leaves out ellipses and, unless it is YOLO OBB, misplaces rotated boxes",
    (CVAT, "Pascal VOC"): "gives objects only for rectangles",
    (CVAT, "YOLO"): "leaves out all but rectangles, and forgets their rotation",
}


def tell_losses(tool: str, format_name: str, place: Path) -> None:
    say(
        f"{place}: this looks like {tool}'s {format_name} export, which {_LOSSES[tool, format_name]}. "
        f"If your labels have such shapes, export as {_WHOLE_EXPORTS[tool]}, and make that file the source."
    )
