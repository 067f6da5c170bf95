"""Checkpoints, kept under a hash of all that decides a stage's result."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_folder, read_json, remove_folder
from sightcheck.core.pictures import picture_key
from sightcheck.core.samples import Sample
from sightcheck.training.history import History

FORMAT_VERSION = 1
KEEP_LAST = 2
KEEP_RUNS = 3
HASH_LENGTH = 16
LAYERS = ("core", "models", "verifier", "training")
WEIGHTS, OPTIMISER, HISTORY = "weights.safetensors", "optimiser-{}.safetensors", "history.json"


def hash_of_inputs(settings: Sequence[object], samples: Sequence[Sample], files: Sequence[Path] = ()) -> str:
    """Of settings, samples with their pictures' content, files, and the code that trains."""
    digest = hashlib.sha256(repr(settings).encode())
    content = cache(picture_key)
    for sample in samples:
        digest.update(repr((replace(sample, images=()), [content(path) for path in sample.images])).encode())
    package = Path(__file__).parents[1]
    for path in [*files, *sorted(path for layer in LAYERS for path in (package / layer).rglob("*.py"))]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:HASH_LENGTH]


@dataclass(frozen=True)
class Checkpoint:
    weights: Mapping[str, Tensor]
    optimiser: Iterable[Mapping[str, Tensor]]  # in blocks, each of which gets a file
    history: History


class Checkpoints:
    """The folders `step-N` of one run."""

    def __init__(self, stage_folder: Path, inputs: str) -> None:
        self._folder = stage_folder / inputs

    def steps(self) -> list[int]:
        numbers = (path.name.removeprefix("step-") for path in self._folder.glob("step-*"))
        return sorted(int(number) for number in numbers if number.isdecimal())

    def save(self, step: int, checkpoint: Checkpoint) -> None:
        """Then drop all but the best and the last few."""
        with atomic_folder(self._at(step)) as draft:
            _write(draft / WEIGHTS, checkpoint.weights)
            blocks = 0
            for blocks, block in enumerate(checkpoint.optimiser, 1):
                _write(draft / OPTIMISER.format(blocks), block)
            logged = {"version": FORMAT_VERSION, "optimiser_blocks": blocks, **vars(checkpoint.history)}
            (draft / HISTORY).write_text(json.dumps(logged))
        left_by_a_kill = self._folder.glob(".step-*")
        old = set(self.steps()[:-KEEP_LAST]) - {checkpoint.history.best["step"]}
        for folder in [*left_by_a_kill, *map(self._at, old)]:
            remove_folder(folder)

    def load(self, step: int) -> Checkpoint:
        folder = self._at(step)
        try:
            logged = read_json(folder / HISTORY)
            history = History(logged["curves"], logged["validation"], logged["rollouts"])
            # The files are mapped, so a tensor takes no memory until it is used.
            blocks = [load_file(folder / OPTIMISER.format(n + 1)) for n in range(logged["optimiser_blocks"])]
            return Checkpoint(load_file(folder / WEIGHTS), blocks, history)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise InputError(
                f"{folder}: the checkpoint cannot be read ({error}). Delete {self._folder} to start afresh."
            ) from None

    def drop_old_runs(self) -> None:
        """Keep this run and the newest others, so that going back to a recent setting costs nothing."""
        others = set(self._folder.parent.glob("[0-9a-f]" * HASH_LENGTH)) - {self._folder}
        for folder in sorted(others, key=lambda run: run.stat().st_mtime, reverse=True)[KEEP_RUNS - 1 :]:
            remove_folder(folder)

    def _at(self, step: int) -> Path:
        return self._folder / f"step-{step}"


def _write(path: Path, tensors: Mapping[str, Tensor]) -> None:
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, path)
