"""SmolVLM: square pictures, plain positions, and no coordinates of its own."""

from typing import Any

import numpy as np
from PIL import Image
from torch import Tensor

from sightcheck.core.pictures import Picture
from sightcheck.models.backbone import square_pixels, squeezed
from sightcheck.models.families.family import Family, Grid, Markup


class SmolVLM(Family):
    markup = Markup(
        start="<|im_start|>",
        system="System: {}<end_of_utterance>\n",
        user="User:",
        picture_open="<fake_token_around_image><global-img>",
        picture_slot="<image>",
        picture_close="<fake_token_around_image>",
        placeholder="<image>",
        end_of_turn="<end_of_utterance>",
        assistant="\nAssistant:",
        reply_space=" ",
    )
    units = "from 0 to 9"
    image_processor = "Idefics3ImageProcessor"

    @property
    def language_model(self) -> Any:
        return self.backbone.model.model.text_model

    @property
    def pixels_per_token(self) -> int:
        config = self.backbone.model.config
        return config.vision_config.patch_size * config.scale_factor

    def resized(self, picture: Picture, size: int) -> Image.Image:
        return squeezed(picture, size)

    def processor_settings(self, size: int) -> dict[str, Any]:
        return {
            "do_resize": False,
            "do_image_splitting": False,  # the one tile is then squeezed to `max_image_size`
            "max_image_size": {"longest_edge": size},
            "size": {"longest_edge": size},  # vLLM counts tiles from this, even unsplit
            "image_seq_len": (size // self.pixels_per_token) ** 2,
        }

    def follow(self, image_processor: Any) -> int:
        return image_processor.max_image_size["longest_edge"]

    def encode(self, picture: Picture, size: int) -> Tensor:
        model = self.backbone.model.model
        pixels = square_pixels(picture, size).to(model.device, model.dtype)
        patches = model.vision_model(pixels[None]).last_hidden_state
        tokens = model.connector(patches)[0]
        side = round(len(tokens) ** 0.5)
        return tokens.view(side, side, 1, -1)

    def picture_positions(self, grid: Grid) -> np.ndarray:
        return np.tile(np.arange(grid[0] * grid[1]), (3, 1))

    def rotary(self, hidden: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        return self.language_model.rotary_emb(hidden, positions[:1])

    def frame(self, grid: Grid) -> tuple[int, int]:
        # It has to be taught one, and at this size it learns single digits far sooner than longer numbers.
        return 9, 9
