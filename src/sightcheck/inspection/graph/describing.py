"""Each photo is described once: by content and model, in a file of its own."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout

from sightcheck.core.errors import SampleError, SightcheckError
from sightcheck.core.files import read_json, write_json
from sightcheck.core.progress import say, track
from sightcheck.core.threads import as_finished
from sightcheck.inspection.graph import form, questions
from sightcheck.inspection.graph.description import Description
from sightcheck.models.conversation import ChatModel
from sightcheck.models.small_models import is_small

VERSION = 1


class Cancelled(SightcheckError):
    pass


class Describer:
    def __init__(
        self,
        model: ChatModel,
        cache: Path,
        last_resort: bool,
        cancelled: Callable[[], bool] | None,
        on_photo: Callable[[int, int], None] | None,
    ) -> None:
        """The `last_resort` is asked again about photos that it failed on: no other model takes them."""
        self._last_resort = last_resort
        self._model, self._interview = model, questions if is_small(model.identity["name"]) else form
        self._folder = cache / _digest([VERSION, model.identity, self._interview.WORDING])
        self._cancelled, self._on_photo = cancelled, on_photo

    def describe(self, photos: Mapping[str, Path]) -> dict[str, Description]:
        """By content key. A photo is absent if the model's reply for it cannot be used."""
        kept = self._recall(photos)
        if len(kept) < len(photos):
            with self._turn(photos):
                kept = self._recall(photos)
                kept |= self._ask({key: file for key, file in photos.items() if key not in kept})
        return {key: description for key, description in kept.items() if description}

    def _turn(self, photos: Mapping[str, Path]) -> AcquireReturnProxy:
        """A second run on the same photos waits for the first's descriptions. Other photos do not wait."""
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / f"{_digest(sorted(photos))}.lock")
        with suppress(Timeout):
            return lock.acquire(timeout=0)
        say("Another run is describing these photos. Waiting for it.")
        while True:
            self._stop_if_cancelled()
            with suppress(Timeout):
                return lock.acquire(timeout=0.5)

    def _recall(self, photos: Mapping[str, Path]) -> dict[str, Description | None]:
        """A damaged file costs one description."""
        kept = {}
        for key in photos:
            with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
                fields = read_json(self._folder / f"{key}.json")["description"]
                if fields or not self._last_resort:
                    kept[key] = fields and Description(**fields)
        return kept

    def _ask(self, photos: Mapping[str, Path]) -> dict[str, Description | None]:
        def describe_batch(keys: list[str]) -> dict[str, Description | None]:
            self._stop_if_cancelled()
            replies = dict(zip(keys, self._interviewed([photos[key] for key in keys]), strict=True))
            for key, reply in replies.items():
                write_json(
                    self._folder / f"{key}.json", {"version": VERSION, "description": reply and asdict(reply)}
                )
            return replies

        keys, size = list(photos), self._model.batch_size
        batches = [keys[start : start + size] for start in range(0, len(keys), size)]
        if len(batches) > 1:
            say(f"Describing {len(keys)} photos, {size} a batch. The descriptions are kept for later runs.")
        finished = as_finished(describe_batch, batches, self._model.concurrency)
        found: dict[str, Description | None] = {}
        for replies in track(finished, "Batches described", len(batches)):
            found |= replies
            if self._on_photo:
                self._on_photo(len(found), len(keys))
        return found

    def _interviewed(self, files: list[Path]) -> list[Description | None]:
        try:
            return self._interview.describe(self._model, files)  # type: ignore[no-any-return]
        except SampleError as error:
            if error.stops_run:
                raise
            raise SampleError(f"While describing {', '.join(map(str, files))}: {error}") from None

    def _stop_if_cancelled(self) -> None:
        if self._cancelled and self._cancelled():
            raise Cancelled("Cancelled while the photos were being described.")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
