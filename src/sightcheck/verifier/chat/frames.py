"""The coordinates that a chat model writes its boxes in."""

import re
from dataclasses import dataclass

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Picture, open_picture
from sightcheck.core.regions import Box

UNITS = {
    "0-1000": "from 0 to 1000",
    "0-1": "as fractions from 0 to 1",
    "pixels": "in pixels",
    "qwen2.5": "in pixels",
}
# By the `model_type` of a local model.
FAMILY_FRAMES = {
    "qwen2_5_vl": "qwen2.5",
    **dict.fromkeys(("qwen2_vl", "qwen3_vl", "qwen3_vl_moe", "internvl"), "0-1000"),
}
CHOICES = "--frame says which: 0-1000 (Qwen2-VL, Qwen3-VL, InternVL), qwen2.5 (Qwen2.5-VL), pixels or 0-1."
OUTSIDE = "answers hold numbers that do not fit the frame. Is --frame right?"
QWEN_STEP = 28
LONGEST_SIDE = 35 * QWEN_STEP  # its square is within the smallest area that Qwen's processors default to
SLACK = 0.02  # models overshoot an edge a little
_NUMBER = r"(-?\d{1,9}(?:\.\d{1,20})?)"
_CORNERS = re.compile(rf"[\[(]\s*{_NUMBER}" + rf"[\s,()\[\]]+{_NUMBER}" * 3 + r"\s*[\])]")


@dataclass(frozen=True)
class Frame:
    name: str
    areas: tuple[int, int] | None = None  # between which a local Qwen2.5-VL's processor keeps a picture

    @property
    def box_format(self) -> str:
        return f'"bbox_2d": [x0, y0, x1, y1], {UNITS[self.name]}'

    def shown(self, picture: Picture) -> Image.Image:
        """At a size that no processor changes, so that the model's pixels are this picture's."""
        image = open_picture(picture)
        return image.resize(self._shown_size(image.size), Image.Resampling.BICUBIC)

    def read(self, output: str, size: tuple[int, int]) -> tuple[list[Box], bool]:
        """The boxes after any thought, and whether their numbers look like another frame's."""
        corner = {"0-1000": (1000, 1000), "0-1": (1, 1)}.get(self.name) or self._shown_size(size)
        boxes, foreign = [], False
        for found in _CORNERS.findall(re.split("</think(?:ing)?>", output)[-1]):
            numbers = [float(number) for number in found]
            fractions = [number / corner[axis % 2] for axis, number in enumerate(numbers)]
            foreign |= max(fractions) > 1 + SLACK or (self.name != "0-1" and 0 < max(numbers) <= 1)
            x0, y0, x1, y1 = (min(max(fraction, 0.0), 1.0) for fraction in fractions)
            boxes.append(Box(x0, y0, x1, y1))
        return boxes, foreign

    def _shown_size(self, size: tuple[int, int]) -> tuple[int, int]:
        if self.areas:
            from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize

            height, width = smart_resize(size[1], size[0], QWEN_STEP, *self.areas)
            return width, height
        scale = min(1, LONGEST_SIDE / max(size))
        step, least = (QWEN_STEP, 2) if self.name == "qwen2.5" else (1, 1)
        width, height = (step * max(least, round(side * scale / step)) for side in size)
        return width, height


def frame_of(model: str | None, base_url: str | None, frame: str | None) -> Frame | None:
    """The one stated, or a local model's own. An endpoint's name proves nothing, so it is never guessed."""
    if frame is not None and frame not in UNITS:
        raise InputError(f"{frame} is not a frame. {CHOICES}")
    if base_url or frame not in (None, "qwen2.5"):
        return Frame(frame) if frame else None
    from transformers import AutoConfig, Qwen2VLImageProcessorPil

    from sightcheck.core.sections.policy import ModelParams
    from sightcheck.models.backbone import model_folder

    assert model
    folder = model_folder(ModelParams(name=model))
    own = FAMILY_FRAMES.get(AutoConfig.from_pretrained(folder).model_type)
    if own != "qwen2.5":
        return Frame(name) if (name := frame or own) else None
    size = Qwen2VLImageProcessorPil.from_pretrained(folder).size
    return Frame(own, (size["shortest_edge"], size["longest_edge"]))
