"""The workspace's repository, in which a person may be at work too."""

import os
import subprocess
from collections.abc import Sequence

from prefect.runtime import flow_run

from sightcheck.cli.flows.run import note
from sightcheck.cli.flows.stages import result_files
from sightcheck.cli.workspace import STAND_IN_AUTHOR
from sightcheck.core.errors import InputError, SightcheckError

TRAILER = "Sightcheck-Flow-Run"  # marks the commits that a flow made
UPSTREAM = "@{upstream}"
MOST_SECONDS = 1800  # a connection that hangs must not hold the workspace for good


def pull_commits() -> None:
    """Fast-forward only. git refuses to touch a file that has uncommitted edits."""
    if not _fetch() or not (incoming := _commits(f"HEAD..{UPSTREAM}")):
        return
    head = _git("rev-parse", "HEAD")
    if _commits(f"{UPSTREAM}..HEAD", "--invert-grep", f"--grep=^{TRAILER}: "):
        raise InputError("This branch and its upstream both have new commits. Join them with `git pull`.")
    # Results that could not be pushed become uncommitted again, and are committed on top of what has come.
    _git("reset", "--soft", _git("merge-base", "HEAD", UPSTREAM))
    try:
        _git("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", UPSTREAM)
    except SightcheckError as error:
        _git("reset", "--soft", head)
        raise InputError(f"The upstream changes files that have changed here too. {error}") from None
    note(f"New commits: {len(incoming)}.")


def commit_results() -> None:
    """These alone, whatever else is staged. Those that git ignores are left out."""
    files = result_files()
    if not files or not (changed := _names("diff", "--name-only", "HEAD", files=files) + _untracked(files)):
        return
    if not _git("branch", "--show-current"):
        note("Nothing is committed, since the workspace is on no branch.")
        return
    author = [
        f"{key}={name}" for key, name in STAND_IN_AUTHOR.items() if not _git("config", "--default", "", key)
    ]
    _git("add", "--", *changed)
    message = f"Record the pipeline's results\n\n{TRAILER}: {flow_run.id}"
    _git("commit", "--message", message, "--only", "--", *changed, settings=author)
    note(f"{_git('rev-parse', '--short', 'HEAD')}: {', '.join(changed)}")
    if others := _names("diff", "--name-only", "HEAD"):
        note(f"Left uncommitted: {', '.join(others[:10])}{' and more' * (len(others) > 10)}")


def push_commits() -> None:
    """Only when a flow's commit is waiting."""
    if not _upstream() or not _commits(f"{UPSTREAM}..HEAD", f"--grep=^{TRAILER}: "):
        return
    _fetch()
    if _commits(f"HEAD..{UPSTREAM}"):
        note("The upstream moved during this run, so the next run pushes the commit.")
        return
    remote, branch = _upstream()
    _git("push", remote, f"HEAD:{branch}")
    note(f"Pushed to {remote}.")


def _upstream() -> list[str]:
    """The remote and the branch there, or nothing."""
    fields = "--format=%(upstream:remotename) %(upstream:remoteref)"
    return _git("for-each-ref", fields, f"refs/heads/{_git('branch', '--show-current') or 'HEAD'}").split()


def _fetch() -> bool:
    if upstream := _upstream():
        _git("fetch", upstream[0])
    return bool(upstream)


def _commits(*selection: str) -> list[str]:
    return _git("rev-list", *selection, "--").split()


def _untracked(files: Sequence[str]) -> list[str]:
    return _names("ls-files", "--others", "--exclude-standard", files=files)


def _names(*command: str, files: Sequence[str] = ()) -> list[str]:
    return [name for name in _git(*command, "-z", "--", *files).split("\0") if name]


def _git(*arguments: str, settings: Sequence[str] = ()) -> str:
    options = [word for setting in (*settings, "diff.relative=true") for word in ("-c", setting)]
    done = subprocess.run(
        ["git", "--literal-pathspecs", *options, *arguments],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
        timeout=MOST_SECONDS,
    )
    if done.returncode:
        raise SightcheckError(f"git {arguments[0]} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout.strip("\n")
