"""The gate's answer about a version, kept in that version's tags."""

from typing import Literal

import mlflow
from pydantic import BaseModel, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import Version
from sightcheck.core.sections.release import ReleaseParams
from sightcheck.core.tracking import naming_failures
from sightcheck.release.gate import Comparison

BY_FORCE = "`sightcheck promote --force` skips the gate."


class Decision(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    version: int
    against: int | None  # the champion when it was decided
    promoted: bool
    reason: str
    forced: bool = False
    moved: bool = False  # this call moved the alias; an answer that is only repeated does not
    comparisons: list[Comparison] = []  # empty when nothing was scored
    samples: int = 0
    groups: int = 0
    left_out: int = 0  # test samples that one of the models had seen
    settings: ReleaseParams | None = None


@naming_failures()
def record(version: Version, decision: Decision) -> None:
    """Forcing leaves the gate's own answer as it was."""
    tags = {
        _tag(decision.against, decision.forced): decision.model_dump_json(exclude={"moved"}),
        "gate": "forced" if decision.forced else "passed" if decision.promoted else "refused",
        "gate.reason": decision.reason,
    }
    for key, value in tags.items():
        mlflow.MlflowClient().set_model_version_tag(version.name, str(version.number), key, value)


def recorded(version: Version, against: int | None, forced: bool = False) -> Decision | None:
    tag = _tag(against, forced)
    try:
        return Decision.model_validate_json(version.tags[tag]) if tag in version.tags else None
    except ValidationError:
        raise InputError(f"{version.uri}: the tag {tag} is damaged, or from a newer sightcheck.") from None


def _tag(against: int | None, forced: bool) -> str:
    return f"gate.{'forced_over' if forced else 'against'}.{against or 'none'}"
