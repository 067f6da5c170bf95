"""The workspace's repository, in which a person may be at work too."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from prefect.runtime import flow_run

from sightcheck.cli.flows.run import note
from sightcheck.cli.flows.stages import result_files
from sightcheck.cli.git import git, missing_identity
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError

TRAILER = "Sightcheck-Flow-Run"  # marks the commits that a flow made
UPSTREAM = "@{upstream}"


@contextmanager
def _writing() -> Iterator[None]:
    """A git that is killed leaves lock files, which stop every later one. Those of a flow's are removed."""
    if paths.GIT_AT_WORK.exists() and not _git_runs_here():
        since, home = paths.GIT_AT_WORK.stat().st_mtime, Path(git("rev-parse", "--git-dir"))
        for lock in (*home.glob("*.lock"), *home.glob("refs/**/*.lock")):
            if lock.stat().st_mtime >= since:
                lock.unlink()
                note(f"Removed {lock}, which a killed run had left.")
    if not paths.GIT_AT_WORK.exists():
        paths.GIT_AT_WORK.touch()
    yield
    paths.GIT_AT_WORK.unlink()


def _git_runs_here() -> bool:
    top = git("rev-parse", "--show-toplevel")
    running = (process.info for process in psutil.process_iter(["name", "cwd"], ad_value="/"))
    return any(one["name"] == "git" and Path(one["cwd"] or "/").is_relative_to(top) for one in running)


@_writing()
def pull_commits() -> None:
    """Fast-forward only. git refuses to touch a file that has uncommitted edits."""
    if not _fetch() or not (incoming := _commits(f"HEAD..{UPSTREAM}")):
        return
    head = git("rev-parse", "HEAD")
    if _commits(f"{UPSTREAM}..HEAD", "--invert-grep", f"--grep=^{TRAILER}: "):
        raise InputError("This branch and its upstream both have new commits. Join them with `git pull`.")
    # Results that could not be pushed become uncommitted again, and are committed on top of what has come.
    git("reset", "--soft", git("merge-base", "HEAD", UPSTREAM))
    try:
        git("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", UPSTREAM)
    except SightcheckError as error:
        git("reset", "--soft", head)
        raise InputError(f"The upstream changes files that have changed here too. {error}") from None
    note(f"New commits: {len(incoming)}.")


@_writing()
def commit_results() -> None:
    """These alone, whatever else is staged. Those that git ignores are left out."""
    files = result_files()
    if not files or not (changed := _names("diff", "--name-only", "HEAD", files=files) + _untracked(files)):
        return
    if not git("branch", "--show-current"):
        note("Nothing is committed, since the workspace is on no branch.")
        return
    git("add", "--", *changed)
    message = f"Record the pipeline's results\n\n{TRAILER}: {flow_run.id}"
    git("commit", "--message", message, "--only", "--", *changed, settings=missing_identity())
    note(f"{git('rev-parse', '--short', 'HEAD')}: {', '.join(changed)}")
    if others := _names("diff", "--name-only", "HEAD"):
        note(f"Left uncommitted: {', '.join(others[:10])}{' and more' * (len(others) > 10)}")


@_writing()
def push_commits() -> None:
    """Only when a flow's commit is waiting."""
    if not _upstream() or not _commits(f"{UPSTREAM}..HEAD", f"--grep=^{TRAILER}: "):
        return
    _fetch()
    if _commits(f"HEAD..{UPSTREAM}"):
        note("The upstream moved during this run, so the next run pushes the commit.")
        return
    remote, branch = _upstream()
    git("push", remote, f"HEAD:{branch}")
    note(f"Pushed to {remote}.")


def _upstream() -> list[str]:
    """The remote and the branch there, or nothing."""
    fields = "--format=%(upstream:remotename) %(upstream:remoteref)"
    return git("for-each-ref", fields, f"refs/heads/{git('branch', '--show-current') or 'HEAD'}").split()


def _fetch() -> bool:
    if upstream := _upstream():
        git("fetch", upstream[0])
    return bool(upstream)


def _commits(*selection: str) -> list[str]:
    return git("rev-list", *selection, "--").split()


def _untracked(files: Sequence[str]) -> list[str]:
    return _names("ls-files", "--others", "--exclude-standard", files=files)


def _names(*command: str, files: Sequence[str] = ()) -> list[str]:
    return [name for name in git(*command, "-z", "--", *files).split("\0") if name]
