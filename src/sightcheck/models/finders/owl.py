"""OWL-ViT. Its picture and text towers are apart, so a phrase is embedded once."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
import transformers
from PIL import Image

from sightcheck.models.vision import load_part, load_weights, pixels

CPU_PATCHES = 192  # 512x384 pixels in the base model, a third of what it was trained on
PHRASING = "a photo of a {}"
PHRASES_KEPT = 4096


class Owl:
    threshold = 0.1

    def __init__(self, folder: Path, patches: int | None = None) -> None:
        """A picture is scaled to about `patches`. The default is the model's own size on a GPU."""
        self._model = load_weights(transformers.OwlViTForObjectDetection, folder)
        self._tokenizer = load_part(transformers.AutoTokenizer, folder)
        self._processor = load_part(transformers.OwlViTImageProcessorPil, folder)
        own = self._model.num_patches_height * self._model.num_patches_width
        self._patches = patches or (min(own, CPU_PATCHES) if self._model.device.type == "cpu" else own)
        self.identity = {"patches": str(self._patches)}
        self._embedding = lru_cache(PHRASES_KEPT)(self._embed)
        self._tokenizing = Lock()  # a tokenizer changes its own settings as it truncates

    @torch.no_grad()
    def score(self, picture: Image.Image, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        model, side = self._model, self._model.config.vision_config.patch_size
        columns = min(max(round(math.sqrt(self._patches * picture.width / picture.height)), 1), self._patches)
        size = side * columns, side * round(self._patches / columns)
        values = pixels(picture, size, self._processor).to(model.device)
        grid, _ = model.image_embedder(values, interpolate_pos_encoding=True)
        features = grid.flatten(1, 2)
        boxes = model.box_predictor(features, grid, interpolate_pos_encoding=True)
        logits, _ = model.class_predictor(features, torch.cat(list(map(self._embedding, phrases)))[None])
        return boxes[0].cpu().numpy(), logits[0].sigmoid().cpu().numpy()

    def _embed(self, phrase: str) -> torch.Tensor:
        longest = self._model.config.text_config.max_position_embeddings
        with self._tokenizing:
            tokens = self._tokenizer(
                PHRASING.format(phrase),
                split_special_tokens=True,
                truncation=True,
                max_length=longest,
                return_tensors="pt",
            )
        features = self._model.owlvit.get_text_features(tokens.input_ids.to(self._model.device))
        embedding: torch.Tensor = features.pooler_output
        return embedding
