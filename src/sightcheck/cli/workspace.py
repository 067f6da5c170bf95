"""A folder with the pipeline's files, under git and DVC."""

import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from sightcheck.cli.git import git, missing_identity
from sightcheck.cli.pipeline.links import (
    PACKAGE,
    link_library,
    link_sources,
    locate_sources,
    require_usable_path,
)
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, write_text
from sightcheck.core.installing import require_git
from sightcheck.core.params import Params
from sightcheck.core.profiles import PROFILES, load_profile, render
from sightcheck.core.progress import say
from sightcheck.core.samples import GENERATED_SOURCES
from sightcheck.core.sections.benchmarks import BENCHMARKS, BenchmarksParams

# The wheel carries these from the repository's root, where an editable install finds them.
TEMPLATES = PACKAGE / "workspace" if (PACKAGE / "workspace").is_dir() else PACKAGE.parents[1]
IGNORE_FILES = (".gitignore", ".dvcignore", ".dvc/.gitignore")
OPTIONAL = ("flows", "k8s")  # the pipeline runs without them, so a user's own may have these names
COPIED = ("dvc.yaml", "stages", *OPTIONAL, ".dvc/config", *IGNORE_FILES)
REPLACED_BY_RUNS = (
    *(paths.SAMPLES, paths.VALIDATION, paths.STREAMS, paths.WARMUP_MODEL, paths.VERIFIER),
    *(*paths.LOGS.values(), paths.PREDICTIONS, paths.METRICS, paths.REPORT, paths.DATA_DOCS),
    *(paths.CHECKPOINTS, *map(paths.benchmark_log, BENCHMARKS), *map(paths.benchmark_metrics, BENCHMARKS)),
)


def require_workspace() -> None:
    if not paths.in_workspace():
        raise InputError(
            f"{Path.cwd()}: not a workspace, which has {paths.PIPELINE} and {paths.PARAMS}. "
            "Go to one, or make one with `sightcheck init DIR`."
        )


def require_pipeline() -> None:
    """For commands that run stages."""
    require_workspace()
    require_git()


def require_flows() -> None:
    require_pipeline()
    if not paths.DEPLOYMENTS.is_file():
        raise InputError(f"{paths.DEPLOYMENTS} is not there. `sightcheck init . --add-missing` adds it.")


def warn_of_unread_corrections() -> None:
    """The service accepts corrections whether or not this workspace's build reads them."""
    if paths.CORRECTIONS.name.encode() in paths.PIPELINE.read_bytes():
        return
    sources = [Path(name).expanduser().resolve() for name in Params.load().build.sources]
    if paths.CORRECTIONS.resolve() not in sources:
        say(
            f"{paths.PIPELINE} does not name {paths.CORRECTIONS}/, so no correction there is trained on. "
            f"Run `mkdir -p {paths.CORRECTIONS}`, and add that folder to build.sources in {paths.PARAMS}."
        )


def add_missing(folder: Path) -> list[str]:
    """Add the files and the ignore rules that a workspace lacks, and name the files. No line is replaced."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    with chdir(folder):
        require_workspace()
        warn_of_unread_corrections()
        added = _copy_missing(COPIED)
        for name in IGNORE_FILES:
            own = Path(name).read_bytes()
            rules = [line for line in (TEMPLATES / name).read_bytes().splitlines() if line[:1] not in b"#"]
            if lacking := [rule for rule in rules if rule not in own.splitlines()]:
                with atomic_file(Path(name)) as draft:  # on top, so that the user's exceptions still win
                    draft.write_bytes(b"\n".join([*lacking, own.removeprefix(BOM_UTF8)]))
                added.append(name)
    return added


def make_workspace(folder: Path, profile: str, data: Sequence[str]) -> Params:
    """Everything is checked before anything is written."""
    if profile not in PROFILES:
        raise InputError(f"--profile {profile}: the profiles are {', '.join(PROFILES)}.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a file has this name. Choose another.")
    require_usable_path(folder)
    taken = [name for name in OPTIONAL if os.path.lexists(folder / name)]
    copied = [name for name in COPIED if name not in taken]
    for ours in (*map(Path, copied), paths.PARAMS, *REPLACED_BY_RUNS):
        if os.path.lexists(folder / ours):
            raise InputError(
                f"{folder / ours}: already there, and a workspace has its own. Choose a new folder."
            )
    require_git()
    params = load_profile(profile)
    if data:
        sources = tuple(dict.fromkeys(_as_seen_from(folder, source) for source in data))
        locate_sources(sources, folder)
        build = params.build.model_copy(update={"sources": sources})
        # The benchmarks say little about a verifier for one team's photos.
        params = params.model_copy(update={"build": build, "benchmarks": BenchmarksParams(run=())})

    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        _copy_missing(copied)
        write_text(paths.PARAMS, render(params))
        link_library()
        link_sources(params.build.sources)
        _commit([*copied, str(paths.PARAMS)])
    for name in taken:
        say(f"{folder / name} is left as it was. To add sightcheck's files to it, use --add-missing.")
    return params


def _copy_missing(names: Sequence[str]) -> list[str]:
    copied = []
    for name in names:
        for template in sorted([TEMPLATES / name, *(TEMPLATES / name).rglob("*")]):
            file = template.relative_to(TEMPLATES)
            if template.is_file() and "__pycache__" not in file.parts and not os.path.lexists(file):
                with atomic_file(file) as draft:
                    shutil.copy(template, draft)
                copied.append(str(file))
    return copied


def _as_seen_from(folder: Path, source: str) -> str:
    """Relative inside the workspace and absolute outside it, so that the workspace can be moved."""
    if source in GENERATED_SOURCES:
        return source
    path, root = Path(os.path.abspath(Path(source).expanduser())), os.path.abspath(folder)  # noqa: PTH100 (links stay as named)
    return f"./{path.relative_to(root)}" if path.is_relative_to(root) else str(path)


def _commit(files: Sequence[str]) -> None:
    """`dvc exp run` and the `diff` commands need a commit to compare with."""
    git("init")
    for key, value in missing_identity().items():  # `dvc exp run` makes commits too
        git("config", key, value)
        say(f"git has no {key}, so this workspace uses {value}. To change it: git config {key} ...")
    git("add", "--force", "--", *files)
    git("commit", "--message", "Make a sightcheck workspace", "--", *files)
