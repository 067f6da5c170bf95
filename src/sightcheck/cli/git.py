"""git, in the current folder."""

import os
import subprocess

from sightcheck.core.errors import SightcheckError

STAND_IN_AUTHOR = {"user.name": "sightcheck", "user.email": "sightcheck@localhost"}
MOST_SECONDS = 1800  # a connection that hangs must not hold the workspace for good


def git(*arguments: str, settings: dict[str, str] | None = None, check: bool = True) -> str:
    """What it prints. Names of files are never patterns, and are relative to this folder."""
    settings = {"diff.relative": "true", "core.quotePath": "false"} | (settings or {})
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    done = subprocess.run(
        ["git", "--literal-pathspecs", *options, *arguments],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
        timeout=MOST_SECONDS,
    )
    if not done.returncode:
        return done.stdout.strip("\n")
    if check:
        raise SightcheckError(f"git {arguments[0]} failed:\n{(done.stderr or done.stdout).strip()}")
    return ""


def missing_identity() -> dict[str, str]:
    """Stand-ins for the settings that a commit needs and git does not have."""
    return {key: value for key, value in STAND_IN_AUTHOR.items() if not git("config", "--default", "", key)}
