"""What Qwen's families share: pictures that keep their shape, and positions in time, height and width."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from sightcheck.core.pictures import Picture, open_picture
from sightcheck.models.families.family import Family, Grid, Markup

MAX_ASPECT = 200  # the processor refuses a longer picture


class Qwen(Family):
    markup = Markup(
        start="",
        system="<|im_start|>system\n{}<|im_end|>\n",
        user="<|im_start|>user\n",
        picture_open="<|vision_start|>",
        picture_slot="<|image_pad|>",
        picture_close="<|vision_end|>",
        placeholder="<|vision_start|><|image_pad|><|vision_end|>",
        end_of_turn="<|im_end|>",
        assistant="\n<|im_start|>assistant\n",
        reply_space="",
        other_media=("<|video_pad|>",),
    )
    image_processor = "Qwen2VLImageProcessor"
    pixel_mean: tuple[float, float, float]
    pixel_std: tuple[float, float, float]
    _least_area = 0  # in pixels; a smaller picture is scaled up

    @property
    def language_model(self) -> Any:
        return self.backbone.model.model.language_model

    @property
    def pixels_per_token(self) -> int:
        vision = self.backbone.model.config.vision_config
        return vision.patch_size * vision.spatial_merge_size

    @abstractmethod
    def layers_of(self, encoded: Any) -> list[Tensor]:
        """From the vision tower's output: the tokens, then what is added to them in the language model."""

    def resized(self, picture: Picture, size: int) -> Image.Image:
        """The picture is scaled down, where it must be, to the area of a square of that size."""
        from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize

        image = open_picture(picture)
        longest = MAX_ASPECT * min(image.size)
        image = image.resize((min(image.width, longest), min(image.height, longest)))
        areas = self.processor_settings(size)["size"].values()
        height, width = smart_resize(image.height, image.width, self.pixels_per_token, *areas)
        return image.resize((width, height), Image.Resampling.BICUBIC)

    def processor_settings(self, size: int) -> dict[str, Any]:
        vision = self.backbone.model.config.vision_config
        least = min(self._least_area, size**2) or (2 * self.pixels_per_token) ** 2
        return {
            "size": {"shortest_edge": least, "longest_edge": size**2},
            "patch_size": vision.patch_size,
            "merge_size": vision.spatial_merge_size,
            "temporal_patch_size": vision.temporal_patch_size,
            "image_mean": self.pixel_mean,
            "image_std": self.pixel_std,
        }

    def follow(self, image_processor: Any) -> int:
        self.pixel_mean, self.pixel_std = image_processor.image_mean, image_processor.image_std
        self._least_area = image_processor.size["shortest_edge"]
        return math.ceil(image_processor.size["longest_edge"] ** 0.5)

    def encode(self, picture: Picture, size: int) -> Tensor:
        from transformers import Qwen2VLImageProcessorPil

        model = self.backbone.model
        vision = model.config.vision_config
        processor = Qwen2VLImageProcessorPil(**self.processor_settings(size), do_resize=False)
        inputs = processor(self.resized(picture, size), return_tensors="pt").to(model.device)
        encoded = model.model.visual(inputs["pixel_values"].to(model.dtype), inputs["image_grid_thw"])
        rows, columns = (inputs["image_grid_thw"][0, 1:] // vision.spatial_merge_size).tolist()
        return torch.stack(self.layers_of(encoded), dim=1).unflatten(0, (rows, columns))

    def picture_positions(self, grid: Grid) -> np.ndarray:
        return np.indices((1, *grid)).reshape(3, -1)

    def rotary(self, hidden: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        return self.language_model.rotary_emb(hidden, positions[:, None])
