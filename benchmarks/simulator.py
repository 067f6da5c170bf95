"""What the simulator's parts cost on a scene: python benchmarks/simulator.py SCENE.glb"""

import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np

from sightcheck.navigation.senses import Action, Command, Pose, Robot
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.scene import load_scene
from sightcheck.navigation.simulator.simulator import Simulator


def report(name: str, work: Callable[[], object], repeats: int = 1) -> None:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    print(f"{name}: {median(seconds) * 1000:.1f} ms")


def main(path: str) -> None:
    scene, rng = load_scene(path), np.random.default_rng(0)
    print(f"Triangles: {len(scene.triangles):,}")
    report("The walkable area", lambda: scene.floorplan(Robot()))
    simulator = Simulator(scene, labels=Noise())
    plan = simulator.floorplan

    def step(command: Command) -> None:
        simulator.reset(Pose(plan.sample(rng), rng.uniform(-np.pi, np.pi)))
        simulator.step(command)

    report("Distances to a new goal", lambda: plan.distance(plan.sample(rng), plan.sample(rng)), 9)
    report("A step with depth and labels", lambda: step(Command(Action.FORWARD, depth=True)), 101)
    report("A colour frame", lambda: step(Command(None, colour=True)), 9)


if __name__ == "__main__":
    main(sys.argv[1])
