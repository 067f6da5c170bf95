"""From a trained verifier to a live one. The registry says what is left to do, so any run can go on."""

from sightcheck.cli.flows.run import note
from sightcheck.cli.flows.service import check_service, served_version
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import Version
from sightcheck.core.params import Params
from sightcheck.core.tracking import naming_failures
from sightcheck.release.registry import champion, version_of
from sightcheck.server.presence import announced_url

IN_CLUSTER = "http://verifier:8000"  # the Service in k8s/

# A version's tag. One is on trial from before the gate until its first live check, and only then rolled back:
# a service that is down for a week must not unwind one champion a night.
TAG, ON_TRIAL, REFUSED, ACCEPTED = "flow", "on trial", "refused", "accepted"


def gate() -> None:
    """Each verifier is put forward once, so that a refused one gets no second chance from a rollback."""
    params = Params.load()
    known = version_of(paths.VERIFIER, params.release.name) if paths.VERIFIER.is_dir() else None
    if known and "gate" in known.tags and known.tags.get(TAG) != ON_TRIAL:
        return
    from sightcheck.release.origin import register_trained  # these import torch
    from sightcheck.release.promotion import promote

    version = register_trained(params)
    _mark(version, ON_TRIAL)
    decision = promote(params, version.number)
    if not decision.promoted and decision.comparisons:  # with too few photos to score, it may ask again
        _mark(version, REFUSED)
    note(f"Version {version.number} is {'promoted' if decision.promoted else 'refused'}. {decision.reason}")


def waiting_champion() -> Version | None:
    """The champion, unless it is live and has been checked."""
    version = champion()
    if version is None or version.tags.get(TAG) == ON_TRIAL:
        return version
    url = _service_url()
    return version if url and served_version(url) != str(version.number) else None


def require_champion() -> Version:
    if not (version := champion()):
        raise InputError(
            "There is no champion yet. `sightcheck flow retrain` or `sightcheck promote` makes one."
        )
    return version


def deploy(version: Version) -> None:
    params = Params.load()
    if params.flows.target == "local":
        note(f"Version {version.number} is the champion, which `sightcheck serve` follows by itself.")
    else:
        from sightcheck.release.kube import connect
        from sightcheck.release.rollout import require_shared_store, roll_out

        require_shared_store()
        if champion() != version:  # a person may have rolled back since the last attempt
            raise InputError(f"Version {version.number} is no longer the champion, so it is not rolled out.")
        cluster = connect(params.kubernetes.namespace)
        roll_out(cluster, version.number, params.flows.wait_seconds, version.name)
        note(f"The pods serve version {version.number}.")


def check(version: Version) -> None:
    if url := _service_url():
        note(check_service(url, str(version.number), Params.load().flows.wait_seconds))
    else:
        note("No service is checked: none runs in this workspace, and flows.service_url names no other.")


def accept(version: Version) -> None:
    _mark(version, ACCEPTED)


def roll_back(version: Version, cause: SightcheckError) -> Version | None:
    """The champion afterwards, or None if this version stays."""
    from sightcheck.release.rollback import rollback

    if version.tags.get(TAG) != ON_TRIAL:
        note(f"Version {version.number} is not new, so it stays. `sightcheck rollback` goes back.")
        return None
    try:
        restored = rollback(version.name, only_from=version.number, reason=f"It failed to go live. {cause}")
    except InputError as error:  # the first champion
        note(str(error))
        return None
    _mark(version, REFUSED)
    note(f"Version {restored.number} is the champion in place of version {version.number}.")
    return restored


def _service_url() -> str | None:
    settings = Params.load().flows
    return settings.service_url or (IN_CLUSTER if settings.target == "kubernetes" else announced_url())


@naming_failures()
def _mark(version: Version, state: str) -> None:
    import mlflow

    mlflow.MlflowClient().set_model_version_tag(version.name, str(version.number), TAG, state)
