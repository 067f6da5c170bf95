"""The executor that the settings ask for."""

from sightcheck.navigation.executors.marching import MarchingExecutor
from sightcheck.navigation.executors.navdp import NavDPExecutor
from sightcheck.navigation.executors.protocol import Executor
from sightcheck.navigation.mapping.map import Map


def open_executor(map: Map, navdp_url: str | None = None) -> Executor:
    return MarchingExecutor(map) if navdp_url is None else NavDPExecutor(map, navdp_url)
