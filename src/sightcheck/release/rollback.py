"""Give the title back to the champion before."""

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import Version
from sightcheck.core.tracking import absent_store_hint, store_name
from sightcheck.release.history import append, read_history
from sightcheck.release.registry import champion, local_params, versions


def rollback(name: str | None = None, only_from: int | None = None, reason: str = "") -> Version:
    """The champion afterwards. With `only_from`, nothing moves unless that version is still the champion.

    Without it, the version to go is the one that is live now. So a rollback that finishes a killed one, or
    that meets another, does not go back a second time.
    """
    name = name or local_params().release.name
    live = None if only_from else champion(name)
    while True:
        history = read_history(name)
        if (target := history.champion) is None:
            raise InputError(
                f"{name} has no champion in MLflow at {store_name()}, so there is none to roll back."
                + absent_store_hint()
            )
        if target == (only_from or (live.number if live else target)):
            if len(history.champions) < 2:
                raise InputError(f"Version {target} is the first champion, so there is none to go back to.")
            target = history.champions[-2]
            try:
                if not append(history, "rolled back", target, reason):
                    continue
            except SightcheckError as error:
                raise SightcheckError(
                    f"{error}\nThe move may have been made. See `sightcheck releases` before you try again."
                ) from None
        elif live and not history.withdrawn(live.number):
            raise SightcheckError(
                f"Version {target} has just replaced version {live.number}, so nothing was rolled back."
            )
        return next(version for version in versions(name) if version.number == target)
