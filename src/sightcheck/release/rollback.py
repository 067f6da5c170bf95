"""Give the title back to the champion before."""

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import Version
from sightcheck.core.tracking import absent_store_hint, store_name
from sightcheck.release.history import append, read_history
from sightcheck.release.registry import local_params, versions


def rollback(name: str | None = None, only_from: int | None = None, reason: str = "") -> Version:
    """The champion afterwards. With `only_from`, nothing moves unless that version is still the champion."""
    name = name or local_params().release.name
    while True:
        history = read_history(name)
        if history.champion is None:
            raise InputError(
                f"{name} has no champion in MLflow at {store_name()}, so there is none to roll back."
                + absent_store_hint()
            )
        target = history.champion
        if only_from in (None, target):
            if len(history.champions) < 2:
                raise InputError(f"Version {target} is the first champion, so there is none to go back to.")
            target = history.champions[-2]
            if not append(history, "rolled back", target, reason):
                continue
        return next(version for version in versions(name) if version.number == target)
