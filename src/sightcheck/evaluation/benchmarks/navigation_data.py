"""The episodes that `--data` names: those of Habitat's files, or generated ones."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.samples import GENERATED
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.sampling import spread
from sightcheck.navigation.episodes import Episode, read_episodes
from sightcheck.navigation.houses.folder import EPISODES, is_generated, write_houses

KINDS = tuple(EPISODES)
HOUSES, EACH = 20, 5  # by default, with so many episodes of each kind in a house
ROUND = HOUSES * len(KINDS)  # an episode of each kind from every house
BLOCK = ROUND * EACH
GENERATED_ID = re.compile(r"-([0-9]{3,4})([/-])([0-9])$")  # a search's has the slash


@dataclass(frozen=True)
class Data:
    episodes: Sequence[Episode]  # a scene's are together, so that it is loaded once
    path: Path
    generated: bool

    def only(self, kind: str | None) -> "Data":
        if not (kept := [episode for episode in self.episodes if kind in (None, episode.task.kind)]):
            raise InputError(f"{self.path}: no episode is of the kind {kind}.")
        return replace(self, episodes=kept)

    def first(self, limit: int | None) -> list[Episode]:
        return spread(self.episodes, limit, lambda episode: (episode.scene, episode.task.kind))


def load_data(options: Options, scratch: Path, count: int | None) -> Data:
    """Of both kinds. Generated episodes are `count` in number, and their houses are built in `scratch`."""
    if options.kind not in (None, *KINDS):
        raise InputError(f"--kind {options.kind}: choose {' or '.join(KINDS)}.")
    if options.scenes and not options.scenes.is_dir():
        raise InputError(f"--scenes {options.scenes}: no such folder.")
    if (data := options.require_data()) != GENERATED:
        path = Path(data).expanduser()
        episodes = read_episodes(path)
    elif options.scenes:
        raise InputError("--scenes means nothing to generated episodes, which bring their own houses.")
    else:
        count = count or BLOCK
        path = _build(scratch, count, options.seed)
        episodes = [episode for episode in read_episodes(path) if _turn_of(episode.id) < count]
    return Data(sorted(episodes, key=lambda episode: episode.scene), path, is_generated(path))


def count_up_to(ids: Iterable[str]) -> int:
    """How many generated episodes there are, up to the last of these."""
    return max(map(_turn_of, ids)) + 1


def _build(scratch: Path, count: int, seed: int) -> Path:
    blocks, rest = divmod(count, BLOCK)
    houses = blocks * HOUSES + min(math.ceil(rest / len(KINDS)), HOUSES)
    each = min(math.ceil(count / ROUND), EACH)
    if not (folder := scratch / GENERATED / f"{houses}x{each}-of-seed-{seed}").exists():
        write_houses(folder, houses, each, seed)
    return folder


def _turn_of(id: str) -> int:
    """Kinds and houses take turns, so that even a few episodes have an interval."""
    if not (found := GENERATED_ID.search(id)):
        return 0
    block, house = divmod(int(found[1]) - 1, HOUSES)
    return block * BLOCK + int(found[3]) * ROUND + house * len(KINDS) + (found[2] != "/")
