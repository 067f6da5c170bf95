"""SAM, which turns a box into a mask."""

from threading import Lock

import numpy as np
import torch
import transformers
from PIL import Image
from torch.nn.functional import interpolate, pad

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box, in_pixels
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder
from sightcheck.models.vision import load_part, load_weights, pixels

CPU_SIDE = 448  # two of its attention windows, so that none is padded


class Sam:
    def __init__(self, name: str, side: int | None = None) -> None:
        """A picture's longer edge is scaled to `side`. The default is the model's own size on a GPU."""
        folder = model_folder(ModelParams(name=name))
        if (kind := load_part(transformers.AutoConfig, folder).model_type) != "sam":
            raise InputError(f"{name}: a {kind} model. Masks need SAM.")
        self._model = load_weights(transformers.SamModel, folder)
        self._processor = load_part(transformers.SamImageProcessorPil, folder)
        own = self._model.config.vision_config.image_size
        self._side = side or (min(own, CPU_SIDE) if self._model.device.type == "cpu" else own)
        self._take_side()
        self.identity = f"{name} {folder.name} at {self._side}"
        self._last: tuple[Image.Image, torch.Tensor] | None = None
        self._encoding = Lock()

    @torch.no_grad()
    def mask(self, picture: Image.Image, box: Box) -> np.ndarray:
        """Booleans over the picture, at the size that the model saw. The last picture is encoded once."""
        scale = self._side / max(picture.size)
        width, height = (max(round(length * scale), 1) for length in picture.size)
        with self._encoding:
            if self._last is None or self._last[0] != picture:
                values = pixels(picture, (width, height), self._processor).to(self._model.device)
                square = pad(values, (0, self._side - width, 0, self._side - height))
                self._last = picture, self._model.get_image_embeddings(square)
            features = self._last[1]
        corners = features.new_tensor([[in_pixels(box, (width, height))]])
        coarse = self._model(
            image_embeddings=features, input_boxes=corners, multimask_output=False
        ).pred_masks
        logits = interpolate(coarse[0], self._side, mode="bilinear")
        return (logits[0, 0, :height, :width] > 0).cpu().numpy()

    def _take_side(self) -> None:
        """transformers fixes SAM's size. Only the position table depends on it, and that can be scaled."""
        encoder, prompts = self._model.vision_encoder, self._model.prompt_encoder
        cells = self._side // self._model.config.vision_config.patch_size
        table = interpolate(encoder.pos_embed.permute(0, 3, 1, 2), cells, mode="bicubic")
        encoder.pos_embed.data = table.permute(0, 2, 3, 1)
        encoder.patch_embed.image_size = self._side, self._side
        prompts.input_image_size, prompts.image_embedding_size = self._side, (cells, cells)
        self._model.config.prompt_encoder_config.image_embedding_size = cells
