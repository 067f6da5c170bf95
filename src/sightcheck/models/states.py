"""Hidden states of a frozen model: of a picture's patches, and of a claim's tokens."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from cachetools import LRUCache
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from torch import Tensor
from torch.nn.functional import layer_norm

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Picture
from sightcheck.core.safe_text import encodable
from sightcheck.models.backbone import ModelFiles, load_backbone, square_pixels
from sightcheck.models.feature_cache import FeatureCache
from sightcheck.models.tower import Tower

TEXT_MEMORY_BYTES = 1 << 29


class PatchStates:
    """For each picture, [patches, width]: the chosen vision layers side by side. Later layers never run."""

    def __init__(self, files: ModelFiles, layers: Sequence[int], size: int, cache: Path | None) -> None:
        self._files, self._layers, self._size = files, layers, size
        self._tower = Tower(files, max(layers))
        _require_layers("vision_layers", layers, self._tower.config.num_hidden_layers)
        self.side = size // self._tower.config.patch_size
        self.width = self._tower.config.hidden_size * len(layers)
        self.cache = FeatureCache(self._encode, f"patches 1 {files.fingerprint} {layers} {size}", cache)

    def _encode(self, pictures: Sequence[Picture]) -> list[Tensor]:
        pixels = torch.stack([square_pixels(picture, self._size) for picture in pictures])
        states = self._tower.states(pixels.to(self._files.device, self._files.dtype))
        return list(_side_by_side(list(states), self._layers))


class TokenStates:
    """For each text, [tokens, width]: the chosen language layers side by side. Layer 0 is the embedding."""

    def __init__(self, files: ModelFiles, layers: Sequence[int]) -> None:
        self._files, self._layers = files, layers
        self._tokenizer = _read_tokenizer(files.folder / "tokenizer.json")
        self._embeddings = files.tensors("model.text_model.embed_tokens.")["weight"]
        # The embedding alone needs no model, which takes seconds to load.
        self._model = load_backbone(files.pinned).model.model.text_model if any(layers) else None
        if self._model:
            _require_layers("text_layers", layers, len(self._model.layers))
        self.width = self._embeddings.shape[1] * len(layers)
        self._kept: LRUCache[str, Tensor] = LRUCache(TEXT_MEMORY_BYTES, getsizeof=lambda kept: kept.nbytes)

    def get(self, texts: Sequence[str]) -> list[Tensor]:
        found = {text: self._kept[text] for text in texts if text in self._kept}
        by_length: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for text in dict.fromkeys(texts).keys() - found.keys():
            tokens = self._tokenize(text)
            by_length[len(tokens)][text] = tokens
        for batch in by_length.values():
            ordered = sorted(batch)
            for text, states in zip(ordered, self._encode([batch[text] for text in ordered]), strict=True):
                found[text] = self._kept[text] = states.to("cpu", copy=True)
        return [found[text] for text in texts]

    def common_words(self, count: int) -> list[str]:
        """Whole words of the vocabulary, which lists the most frequent first."""
        first = range(min(4 * count, self._tokenizer.get_vocab_size()))
        pieces = [self._tokenizer.decode([token]) for token in first]
        return [piece[1:] for piece in pieces if piece[:1] == " " and piece[1:].isalpha()][:count]

    def _tokenize(self, text: str) -> list[int]:
        # One spelling for a word wherever it stands: small letters, after one space.
        plain = " " + " ".join(encodable(text).lower().split())
        return self._tokenizer.encode(plain, add_special_tokens=False).ids

    @torch.no_grad()
    def _encode(self, tokens: list[list[int]]) -> Tensor:
        states = [self._embeddings[torch.tensor(tokens)].to(self._files.device, self._files.dtype)]
        if self._model:
            rotary = self._model.rotary_emb(
                states[0], torch.arange(len(tokens[0]), device=self._files.device)[None]
            )
            for layer in self._model.layers[: max(self._layers)]:
                states.append(layer(states[-1], attention_mask=None, position_embeddings=rotary))
        return _side_by_side(states, self._layers)


def _read_tokenizer(file: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # it raises no narrower type
        raise InputError(f"{file}: missing or damaged ({error}).") from None
    tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=False)  # as transformers gives SmolVLM's
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # as plain text
    return tokenizer


def _side_by_side(states: Sequence[Tensor], layers: Sequence[int]) -> Tensor:
    # Normalised states fit half precision, which halves the cache.
    chosen = [states[layer].float() for layer in layers]
    return torch.cat([layer_norm(state, state.shape[-1:]) for state in chosen], dim=-1).half()


def _require_layers(setting: str, layers: Sequence[int], count: int) -> None:
    if not all(0 <= layer <= count for layer in layers):
        raise InputError(f"policy.head.{setting} is {list(layers)}, but this model has layers 0 to {count}.")
