"""Git-ignored links through which dvc.yaml depends on the installed library and on users' data."""

import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import sightcheck
from sightcheck.cli.exits import plain_failures
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, atomic_folder, write_text
from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.core.reading.text import ARCHIVES
from sightcheck.core.samples import GENERATED, GENERATED_SOURCES
from sightcheck.core.sections.benchmarks import BENCHMARKS
from sightcheck.evaluation.benchmarks.options import is_hub_id

PACKAGE = Path(sightcheck.__file__).parent
SLOTS, BENCHMARK_SLOTS = 16, 2  # as many as dvc.yaml lists
# The benchmarks share one list of dependencies, so an agent's code takes a link of its own stage.
AGENTS = ("refine", "inspection", "navigation")


def link_library() -> None:
    """From here on, stages run with this Python and depend on this copy of the library."""
    with atomic_file(paths.CODE_LINK) as draft:
        draft.symlink_to(PACKAGE)
    with atomic_file(paths.LAUNCHER) as draft:
        python = shlex.quote(sys.executable)
        draft.write_text(f'#!/bin/sh\nexec {python} -P -m sightcheck.cli.pipeline.stage "$@"\n', "utf-8")
        draft.chmod(0o755)


def require_usable_path(workspace: Path) -> None:
    """DVC takes the path of its cache for a format string, and fails after the first stage."""
    if {"{", "}"} & set(str(workspace.resolve())):
        raise InputError(
            f"{workspace.resolve()}: DVC cannot work in a path with {{ or }}. Rename the folder."
        )


def links_are_whole() -> bool:
    """False once a source has been moved or deleted, which DVC would report under the link's name."""
    return _whole(paths.SOURCE_LINKS, SLOTS) and paths.CORRECTIONS.exists()


def locate_sources(sources: Sequence[str], workspace: Path) -> list[Path]:
    """The real path of each source that is a file or a folder."""
    named = {
        name: (workspace / Path(name).expanduser()).resolve()
        for name in sources
        if name not in GENERATED_SOURCES
    }
    if len(named) > SLOTS:
        raise InputError(f"There are {len(named)} sources, and the limit is {SLOTS}. Merge some of them.")
    for source, path in named.items():
        if not path.exists():
            raise InputError(
                f"{source}: no such file or folder. "
                "A source is one of those, `generated`, `generated-suite` or `generated-inspections`."
            )
        if path.is_file() and path.suffix.lower() in ARCHIVES:
            raise InputError(f"{source}: unpack the archive, and name its folder in --data or build.sources.")
        if _holds_outputs(path, workspace):
            raise InputError(
                f"{source}: this source holds the workspace's own {paths.SAMPLES}, so every run would "
                "change it. Keep the photos in a folder of their own."
            )
    return list(named.values())


def link_sources(sources: Sequence[str], photo_folders: Iterable[Path] = ()) -> None:
    """One link a source. Those left over watch the folders of photos that a source names outside itself."""
    watched = locate_sources(sources, Path())
    outside = {
        real for real in map(Path.resolve, photo_folders) if not any(map(real.is_relative_to, watched))
    }
    watched += _cover(outside, SLOTS - len(watched))
    _fill(paths.SOURCE_LINKS, SLOTS, watched)
    if not paths.CORRECTIONS.exists():  # DVC refuses a dependency that is missing
        paths.CORRECTIONS.resolve().mkdir(parents=True, exist_ok=True)


def locate_benchmark(data: str) -> list[Path]:
    """What DVC watches of a benchmark's data: nothing of generated cases, or of a set on the hub."""
    if data == GENERATED or is_hub_id(data):
        return []
    return [file for path in locate_sources([data], Path()) for file in _with_labels(path)]


def link_benchmark(name: str, data: str) -> list[Path]:
    watched, code = locate_benchmark(data), [Path.cwd() / paths.CODE_LINK / name] * (name in AGENTS)
    _fill(paths.BENCHMARK_LINKS / name, BENCHMARK_SLOTS, code + watched)
    return watched


def mend_benchmark_links() -> None:
    """DVC needs a stage's links to lead somewhere before it runs the stage, which then makes its own."""
    for name in BENCHMARKS:
        if not _whole(paths.BENCHMARK_LINKS / name, BENCHMARK_SLOTS):
            link_benchmark(name, GENERATED)


def _with_labels(path: Path) -> list[Path]:
    """RefCOCO's pickle has its boxes in a file beside it."""
    labels = path.with_name("instances.json")
    return [path, labels] if path.is_file() and labels.is_file() else [path]


def _whole(folder: Path, slots: int) -> bool:
    return all((folder / str(slot + 1)).exists() for slot in range(slots))


def _fill(folder: Path, slots: int, watched: Sequence[Path]) -> None:
    with atomic_folder(folder) as draft:
        for slot in range(slots):
            link = draft / str(slot + 1)
            if slot >= len(watched):
                link.write_text("unused\n", "utf-8")
            elif watched[slot].is_relative_to(Path.cwd()):  # so that the workspace can be moved or copied
                link.symlink_to(os.path.relpath(watched[slot], draft))
            else:
                link.symlink_to(watched[slot])


def _cover(folders: set[Path], most: int) -> list[Path]:
    """At most so many folders that hold these, and none that holds what the pipeline writes."""
    usable = {folder for folder in folders if not _holds_outputs(folder, Path())}
    cover = sorted(folder for folder in usable if usable.isdisjoint(folder.parents))
    if len(cover) > most and not _holds_outputs(common := Path(os.path.commonpath(cover)), Path()):
        cover = [common]
    for folder in sorted(folders - usable) + cover[most:]:
        say(f"{folder} cannot be watched. After changing a photo there, run `dvc repro --force build`.")
    return cover[:most]


def _holds_outputs(folder: Path, workspace: Path) -> bool:
    return (workspace / paths.SAMPLES).resolve().is_relative_to(folder)


if __name__ == "__main__":
    with plain_failures():
        require_usable_path(Path())
        link_sources(Params.load().build.sources)
        mend_benchmark_links()
        link_library()
        write_text(paths.LINKED, "Delete this file, and the next `dvc repro` makes the links afresh.\n")
