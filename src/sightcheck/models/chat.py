"""Turn pictures and text into a model's tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from cachetools import LRUCache
from tokenizers import Tokenizer
from torch import Tensor

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Picture
from sightcheck.core.progress import track
from sightcheck.core.safe_text import encodable
from sightcheck.models.families.family import Family, Grid
from sightcheck.models.feature_cache import FeatureCache


@dataclass(frozen=True, slots=True, eq=False)
class Shown:
    """A picture in a prompt. It holds no features of a tower that learns, so they cannot go stale."""

    key: str
    grid: Grid
    features: Callable[[], Tensor]  # as `Family.encode` gives them


@dataclass(frozen=True, slots=True, eq=False)
class Prompt:
    tokens: np.ndarray  # a picture's slots hold a negative number that stands for its content
    positions: np.ndarray  # 3 rotary axes x tokens
    pictures: tuple[Shown, ...]

    @property
    def grids(self) -> list[Grid]:
        return [picture.grid for picture in self.pictures]

    @property
    def next_position(self) -> int:
        return int(self.positions.max(initial=-1)) + 1

    def features(self, span: slice) -> list[Tensor]:
        """For the picture slots among these tokens, in order: each slots x depth x width."""
        start, stop = ((self.tokens[:end] < 0).sum() for end in (span.start, span.stop))
        parts = []
        for picture, (rows, columns) in zip(self.pictures, self.grids, strict=True):
            if max(start, 0) < min(stop, rows * columns):
                parts.append(picture.features().flatten(0, 1)[max(start, 0) : stop])
            start, stop = start - rows * columns, stop - rows * columns
        return parts

    def then(self, tokens: Sequence[int]) -> "Prompt":
        return self.joined(tokens, np.tile(np.arange(len(tokens)), (3, 1)))

    def joined(self, tokens: Sequence[int], positions: np.ndarray, *pictures: Shown) -> "Prompt":
        return Prompt(
            np.concatenate([self.tokens, np.array(tokens, dtype=np.int64)]),
            np.concatenate([self.positions, positions + self.next_position], axis=1),
            self.pictures + pictures,
        )


EMPTY = Prompt(np.zeros(0, np.int64), np.zeros((3, 0), np.int64), ())


class Chat:
    """Builds prompts, with pictures at one size.

    `features` are always those of `family`, which is frozen. Prompts show them, unless `learner` is given:
    a copy of that family whose vision tower is being trained.
    """

    def __init__(
        self,
        family: Family,
        picture_size: int,
        cache: Path | None,
        learner: Family | None = None,
        disk_bytes: int | None = None,
    ) -> None:
        self.family = family
        self._learner = learner
        self._grids: LRUCache[str, Grid] = LRUCache(1 << 18)
        self._picture_size = picture_size
        self._tokenizer = family.backbone.tokenizer
        self._markup = lru_cache(maxsize=64)(self._with_special_tokens)
        # The same vocabulary without its added tokens, so that no text can pose as markup.
        backend = self._tokenizer.backend_tokenizer
        self._plain = Tokenizer(backend.model)
        self._plain.normalizer, self._plain.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
        recipe = f"picture tokens 1 {family.backbone.fingerprint} {family.processor_settings(picture_size)}"
        self.features = FeatureCache(self._encode, recipe, cache, batch_size=1, disk_bytes=disk_bytes)

        markup = family.markup
        (self.end_token,) = self._markup(markup.end_of_turn)
        media = (markup.picture_open, markup.picture_slot, markup.picture_close, *markup.other_media)
        self.media_tokens = sorted(set(self._markup("".join(media))))

    def tokens(self, text: str) -> list[int]:
        return self._plain.encode(encodable(text)).ids

    def text(self, tokens: Sequence[int]) -> str:
        spoken = [token for token in tokens if token != self.end_token]
        return self._tokenizer.backend_tokenizer.decode(spoken, skip_special_tokens=False)

    def reply_tokens(self, own_text: str) -> list[int]:
        """Tokens for the library's own text at the start of a reply. It may hold markup."""
        return self._markup(self.family.markup.reply_space + own_text)

    def prompt(self, pictures: Sequence[Picture], text: str, instruction: str = "", room: int = 0) -> Prompt:
        """Up to where the reply starts. Nothing is ever cut: with no `room` left for a reply, it refuses."""
        markup = self.family.markup
        system = markup.system.format(instruction) if instruction else ""
        prompt = EMPTY.then(self._markup(markup.start + system + markup.user))
        for picture in pictures:
            prompt = self._with_picture(prompt, picture)
        prompt = prompt.then(self.tokens(text) + self._markup(markup.end_of_turn + markup.assistant))
        needed, limit = len(prompt.tokens) + room, self.family.language_model.config.max_position_embeddings
        if needed > limit:
            raise InputError(
                f"{len(pictures)} pictures, {text[:60]!r} and the answer need {needed:,} tokens, but the "
                f"model reads {limit:,}. Use fewer pictures or words, or a lower policy.picture_size."
            )
        return prompt

    def from_template(self, text: str, pictures: Sequence[Picture]) -> Prompt:
        """`text` is what the model's chat template wrote: markup, with a placeholder for each picture."""
        first, *pieces = text.split(self.family.markup.placeholder)
        prompt = EMPTY.then(self._markup(first))
        for picture, piece in zip(pictures, pieces, strict=True):
            prompt = self._with_picture(prompt, picture).then(self._markup(piece))
        return prompt

    def as_read(self, prompt: Prompt) -> list[int]:
        """Its tokens as the family's processor gives them."""
        (slot,) = self._markup(self.family.markup.picture_slot)
        return np.where(prompt.tokens < 0, slot, prompt.tokens).tolist()

    def without_markup(self, text: str) -> str:
        """For a server that tokenises a whole prompt: a space breaks what it would take for markup."""
        for token in self._tokenizer.get_added_vocab():
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return encodable(text)

    def summarise(self, pictures: Sequence[Picture]) -> Tensor:
        """The mean of each picture's tokens."""
        return torch.stack([self.features.get([one])[0][:, :, 0].float().mean((0, 1)) for one in pictures])

    def prepare(self, pictures: Sequence[Picture]) -> None:
        """Do, with progress, the work on each picture that later prompts can keep."""
        if not self._learner:
            self.features.fill(pictures)
            return
        for picture in track(pictures, "Reading pictures"):
            self._shown(picture)

    def _with_picture(self, prompt: Prompt, picture: Picture) -> Prompt:
        shown, markup = self._shown(picture), self.family.markup
        positions = self.family.picture_positions(shown.grid)
        slots = [-1 - int(shown.key[:15], 16)] * positions.shape[1]
        prompt = prompt.then(self._markup(markup.picture_open)).joined(slots, positions, shown)
        return prompt.then(self._markup(markup.picture_close))

    def _shown(self, picture: Picture) -> Shown:
        key = self.features.key(picture)
        if not self._learner:
            (features,) = self.features.get([picture])
            return Shown(key, (features.shape[0], features.shape[1]), lambda: features)
        if key not in self._grids:
            self._grids[key] = self.family.grid(picture, self._picture_size)
        return Shown(key, self._grids[key], partial(self._learner.encode, picture, self._picture_size))

    def _with_special_tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)

    @torch.no_grad()
    def _encode(self, pictures: Sequence[Picture]) -> list[Tensor]:
        return [self.family.encode(picture, self._picture_size) for picture in pictures]
