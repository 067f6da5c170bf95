"""Inputs and outputs lie in the store under the digest of their content, so each travels once."""

import re
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import atomic_file, atomic_folder, digest_of
from sightcheck.core.progress import say, track
from sightcheck.release.rayjob.order import PREFIX, Files, Order
from sightcheck.release.rayjob.store import Place

T = TypeVar("T")
FILES, JOBS = "files", "jobs"
THREADS = 16


def send(store: Place, files: Files) -> None:
    folder = store / FILES
    paths = {digest: Path(name) for name, digest in files.items()}
    missing = paths.keys() - set(folder.names())
    say(f"Sending {len(missing):,} of {len(paths):,} files to {store.address}")
    _each(lambda digest: (folder / digest).upload(paths[digest]), missing, "Sending")


def fetch(store: Place, files: Mapping[Path, str]) -> None:
    def one(path: Path) -> None:
        stored = store / FILES / files[path]
        stored.download(path)
        if digest_of([path]) != files[path]:
            stored.remove()
            raise SightcheckError(f"{stored.address} was damaged, and is now deleted. Run the stage again.")

    _each(one, files, "Fetching")


def collect(store: Place, order: Order, files: Files) -> None:
    """No output is replaced until all have arrived."""
    with ExitStack() as stack:
        wanted: dict[Path, str] = {}
        for output in order.outputs:
            own = [name for name in files if Path(name).is_relative_to(output)]
            if not own:
                raise SightcheckError(f"RayJob {order.name} did not write {output}.")
            is_file = output.as_posix() in files
            draft = stack.enter_context(atomic_file(output) if is_file else atomic_folder(output))
            wanted |= {draft / Path(name).relative_to(output): files[name] for name in own}
        fetch(store, wanted)


def tidy(store: Place, order: Order, outputs: Files) -> None:
    """Drop the stage's checkpoints and journals, and the files that the next stage cannot want."""
    kept = {*order.inputs.values(), *outputs.values()}
    files, jobs = store / FILES, store / JOBS
    old = [files / name for name in files.names() if re.fullmatch("[0-9a-f]{32}", name) and name not in kept]
    old += [jobs / name for name in jobs.names() if name.startswith(f"{PREFIX}{order.stage}-")]
    _each(Place.remove, old, "Tidying")


def _each(work: Callable[[T], None], items: Collection[T], title: str) -> None:
    pool = ThreadPoolExecutor(THREADS)
    try:
        list(track(pool.map(work, items), title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
