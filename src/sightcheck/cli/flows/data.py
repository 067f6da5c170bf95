"""The files that DVC keeps. `dvc pull` would undo what users have changed, or refuse to go on."""

import hashlib
import shutil
from pathlib import Path

from dvc.output import Output
from dvc.repo import Repo

from sightcheck.cli.flows.run import note
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import atomic_file, read_json, write_json
from sightcheck.core.installing import require_extra

FORMAT_VERSION = 1


def note_sources() -> None:
    """Remember which version each `dvc add`ed source is based on, to tell users' changes from others'."""
    bases = _read_bases()
    with Repo() as repo:
        for out in _kept(repo):
            if out.stage.is_data_source and out.exists:
                here, recorded = out.get_hash().value, out.hash_info.value
                if here == recorded or str(out) not in bases:
                    bases[str(out)] = here if out.cache.exists(here) else recorded
    write_json(paths.SOURCE_BASES, {"version": FORMAT_VERSION, "bases": bases})


def pull_data() -> None:
    bases = _read_bases()
    with Repo() as repo:
        stale = [out for out in _kept(repo) if _is_behind(out, bases)]
        if (missing := [str(out) for out in stale if out.changed_cache()]) and _has_remote(repo):
            repo.fetch(missing)
        brought = []
        for out in stale:
            source = out.stage.is_data_source
            if out.changed_cache():
                if source:
                    raise SightcheckError(
                        f"{out}: not in DVC's cache or remote. `dvc push` it from its home."
                    )
                continue  # its stage makes it again
            if source and out.exists:
                _merge(out, bases[str(out)])
            else:
                repo.checkout([str(out)], force=True)
            if source:
                bases[str(out)] = out.hash_info.value
                write_json(paths.SOURCE_BASES, {"version": FORMAT_VERSION, "bases": bases})
            brought.append(str(out))
    if brought:
        note(f"From DVC: {', '.join(brought)}")


def push_data() -> None:
    with Repo() as repo:
        if _has_remote(repo) and (sent := repo.push()):
            note(f"Files sent to DVC's remote: {sent:,}.")


def _has_remote(repo: Repo) -> bool:
    name = repo.config["core"].get("remote")
    if repo.config["remote"].get(name, {}).get("url", "").startswith("s3:"):
        require_extra("s3", f"DVC's remote {name}")
    return bool(name)


def _kept(repo: Repo) -> list[Output]:
    return [out for out in repo.index.outs if out.use_cache and out.hash_info]


def _read_bases() -> dict[str, str]:
    return read_json(paths.SOURCE_BASES)["bases"] if paths.SOURCE_BASES.exists() else {}


def _is_behind(out: Output, bases: dict[str, str]) -> bool:
    if not out.exists:
        return True
    if out.stage.is_data_source:
        return bases.get(str(out), out.hash_info.value) != out.hash_info.value
    here = out.get_hash().value
    return here != out.hash_info.value and out.cache.exists(here)  # what DVC has no copy of is left alone


def _merge(out: Output, base: str) -> None:
    """File by file, make the changes that others made since `base`, and keep those made here."""
    before, after = _listing(out, base), _listing(out, out.hash_info.value)
    changed = sorted(file for file in before | after if before.get(file) != after.get(file))
    if both := [file for file in changed if _md5(file) not in (before.get(file), after.get(file))]:
        raise InputError(
            f"{both[0]}: changed both here and in {out.stage.relpath} (such files: {len(both)}). Move yours "
            f"away and run `dvc checkout {out}`, or keep all of {out} as it is with `dvc add {out}`."
        )
    for file in changed:
        if file in after:
            with atomic_file(file) as draft:
                shutil.copyfile(out.cache.oid_to_path(after[file]), draft)
        else:
            file.unlink(missing_ok=True)


def _listing(out: Output, version: str) -> dict[Path, str]:
    if not version.endswith(".dir"):
        return {Path(str(out)): version}
    entries = read_json(Path(out.cache.oid_to_path(version))) if out.cache.exists(version) else []
    return {Path(str(out), entry["relpath"]): entry["md5"] for entry in entries}


def _md5(file: Path) -> str | None:
    if not file.exists():
        return None
    with file.open("rb") as content:
        return hashlib.file_digest(content, "md5").hexdigest()
