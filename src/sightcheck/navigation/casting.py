"""From a user's choices to what perceives, what guards, and which layers are on."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import shareable_identity
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.perception import DETECTOR, Detector, open_detector

if TYPE_CHECKING:  # the service needs no simulator, which is slow to import
    from sightcheck.navigation.simulator.labels import Noise
    from sightcheck.navigation.simulator.scene import Scene

LABELS = "labels"
LAYERS = [field.name for field in fields(Layers)]
_open_once = cache(open_detector)


@dataclass(frozen=True)
class Perception:
    noise: "Noise | None"  # for the simulator
    detector: Detector | None  # for the agent
    words: str


def perception_for(detector: Detector | str | None, scene: "Scene", seed: int, generated: bool) -> Perception:
    """With no choice, a generated house gives its own labels, and any other scene gets the real detector."""
    from sightcheck.navigation.simulator.labels import Noise

    if detector is None:
        detector = LABELS if generated else DETECTOR
    if detector == LABELS:
        if not scene.things:
            raise InputError(
                f"{scene.name}: the scene has no labelled objects. Leave out --detector {LABELS}."
            )
        return Perception(Noise(seed=seed), None, "the scene's own labels with noise, and no detector")
    model = _open_once(detector) if isinstance(detector, str) else detector
    return Perception(None, model, name_of(model))


def models_of(perception: str, planner: object, verifier: object) -> dict[str, str]:
    """For a trace, so that it says what perceived and what planned."""
    return {
        "perception": perception,
        "planner": name_of(planner) if planner else "rules",
        "verifier": name_of(verifier) if verifier else "none",
    }


def name_of(model: object) -> str:
    identity = shareable_identity(model)
    return identity.get("name") or identity.get("model") or type(model).__name__


def layers_of(names: str | Iterable[str] | None) -> Layers:
    """`names` are those that are on: a list, text with commas, or `none`. None is all."""
    if names is None:
        return Layers()
    given = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    on = set() if given == ["none"] else set(given)
    for name in sorted(on.difference(LAYERS)):
        raise InputError(f"layers: {name[:60]!r} is not one of {', '.join(LAYERS)}. For none, write none.")
    return Layers(**{name: name in on for name in LAYERS})
