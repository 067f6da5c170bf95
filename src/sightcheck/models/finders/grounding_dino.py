"""Grounding DINO. It reads all phrases as one caption, and scores each box against each token."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

from sightcheck.models.vision import load_part, load_weights

PHRASE_TOKENS = 16


class GroundingDino:
    threshold = 0.35  # its authors' default for boxes

    def __init__(self, folder: Path) -> None:
        self._model = load_weights(transformers.GroundingDinoForObjectDetection, folder)
        self._tokenizer = load_part(transformers.AutoTokenizer, folder)
        self._processor = load_part(transformers.GroundingDinoImageProcessorPil, folder)
        self.identity: dict[str, str] = {}

    @torch.no_grad()
    def score(self, picture: Image.Image, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Phrases for which the caption has no room score 0, so the ones that matter go first."""
        tokens, spans = self._caption(phrases)
        inputs = self._processor(images=picture, return_tensors="pt").to(self._model.device)
        outputs = self._model(**inputs, input_ids=torch.tensor([tokens], device=self._model.device))
        chances = outputs.logits[0].sigmoid().cpu().numpy()
        scores = np.stack([chances[:, span].max(axis=1, initial=0) for span in spans], axis=1)
        return outputs.pred_boxes[0].cpu().numpy(), scores

    def _caption(self, phrases: Sequence[str]) -> tuple[list[int], list[slice]]:
        tokenizer, room = self._tokenizer, self._model.config.max_text_len - 2
        tokens, spans = [tokenizer.cls_token_id], []
        for phrase in phrases:
            # To the model, a full stop, a question mark or [SEP] ends a phrase.
            plain = re.sub(r"[.?\[\]]", " ", phrase.lower())
            words = tokenizer.encode(plain, add_special_tokens=False)[:PHRASE_TOKENS]
            if not words or len(tokens) + len(words) > room:
                spans.append(slice(0))
                continue
            spans.append(slice(len(tokens), len(tokens) + len(words)))
            tokens += [*words, tokenizer.convert_tokens_to_ids(".")]
        return [*tokens, tokenizer.sep_token_id], spans
