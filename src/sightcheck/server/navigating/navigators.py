"""The models that serve all episodes. The operator names them, and a request never does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder
from sightcheck.navigation.executors.navdp_client import NavDPClient
from sightcheck.navigation.perception import DETECTOR, Detector, open_detector
from sightcheck.navigation.planners.chat import open_planner
from sightcheck.navigation.planners.protocol import Planner
from sightcheck.navigation.senses import Detection
from sightcheck.server.model_thread import ModelThread


@dataclass
class Navigators:
    planner: Planner | None = None  # None is the rules
    detector: Detector | None = None  # None is the default, once an episode needs it
    navdp_url: str | None = None
    check_stops: bool = False
    _opening: Lock = field(default_factory=Lock)

    def detector_beside(self, thread: ModelThread) -> Detector:
        """Robots that bring their own detections cause no download."""
        with self._opening:
            if self.detector is None:
                try:
                    model_folder(ModelParams(name=DETECTOR))  # /v1/verify need not wait for the download
                    self.detector = thread.between_batches(open_detector)
                except InputError as error:
                    raise SightcheckError(f"The service's detector cannot be loaded. {error}") from None
        return _BetweenLoads(self.detector, thread, self.detector.identity)


@dataclass
class _BetweenLoads:
    """Loading another model changes PyTorch's default type for a while."""

    detector: Detector
    thread: ModelThread
    identity: dict[str, str]

    def detect(self, colour: np.ndarray, phrases: Sequence[str]) -> list[Detection]:
        with self.thread.detecting:
            return self.detector.detect(colour, phrases)

    def outline(self, colour: np.ndarray, detection: Detection) -> Detection:
        with self.thread.detecting:
            return self.detector.outline(colour, detection)


def open_navigators(
    planner: str | None,
    planner_url: str | None,
    detector: str | None,
    navdp_url: str | None,
    check_stops: bool,
) -> Navigators:
    """Before the model thread starts, so that a mistake shows at the start."""
    if bool(planner) != bool(planner_url):
        raise InputError(
            "--navigator and --navigator-url go together: the service asks a planner only at an endpoint."
        )
    if navdp_url is not None:
        NavDPClient(navdp_url)  # it checks the address, and sends nothing
    found = open_detector(detector) if detector else None
    return Navigators(open_planner(planner, planner_url), found, navdp_url, check_stops)
