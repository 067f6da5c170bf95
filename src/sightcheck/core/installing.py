"""What to install when something is missing, and the command that does it."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from sightcheck.core.errors import InputError, SightcheckError

EXTRA_MODULES = {"ray": "ray", "diffusers": "diffusers", "s3": "dvc_s3"}
# What the dependencies' wheels expect of the system, with its Debian package.
SYSTEM_LIBRARIES = {"libstdc++.so.6": "libstdc++6", "libgcc_s.so.1": "libgcc-s1", "libz.so.1": "zlib1g"}


def require_extra(extra: str, needed_by: str) -> None:
    if not find_spec(EXTRA_MODULES[extra]):
        raise InputError(_lacks_extra(extra, needed_by))


def require_git() -> None:
    if not shutil.which("git"):
        raise SightcheckError(f"A workspace needs git, which is not on the PATH. {_from_debian('git')}")


def advice_for(error: Exception) -> str | None:
    """What to install, if a dependency failed for want of something."""
    if isinstance(error, ImportError) and error.name in ("boto3", "botocore"):  # MLflow's S3 client
        return _lacks_extra("s3", "Storage on S3")
    for library, package in SYSTEM_LIBRARIES.items():
        if f"{library}: cannot open shared object" in str(error):
            return f"This system lacks {library}. {_from_debian(package)}"
    return None


def without_network(model: str, revision: str | None, patterns: Sequence[str]) -> str:
    command = ["hf", "download", model, *([f"--revision={revision}"] if revision else [])]
    command += [f"--include={pattern}" for pattern in patterns]
    return f"With no network here, run this elsewhere, and copy the cache (HF_HOME): {shlex.join(command)}"


def _lacks_extra(extra: str, needed_by: str) -> str:
    """The command names the extra's own packages, so it suits a checkout, a wheel and a git URL alike."""
    from importlib.metadata import requires

    listed = (line.partition(";") for line in requires("sightcheck") or ())
    packages = [package for package, _, marker in listed if marker.strip() == f"extra == '{extra}'"]
    python = sys.executable
    install = [python, "-m", "pip", "install"] if find_spec("pip") else ["uv", "pip", "install", "-p", python]
    return f"{needed_by} needs the `{extra}` extra. Install it: {shlex.join(install + packages)}"


def _from_debian(package: str) -> str:
    return f"On Debian or Ubuntu: sudo apt-get install {package}"
