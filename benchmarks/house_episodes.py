"""Write object searches in the sample data's house, for `eval navigation`. See docs/navigation/models.md."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

from harness.workload import positive

from sightcheck.cli.exits import plain_failures
from sightcheck.core.files import read_json
from sightcheck.navigation.episodes import write_episodes
from sightcheck.navigation.houses.searches import searches_in
from sightcheck.navigation.houses.site import ROBOT, pose_among
from sightcheck.navigation.simulator.glb import read_parts
from sightcheck.navigation.simulator.scene import Scene

SCENE = "small_house.glb"
# By how an object's name starts in objects.json. They make the scorer's goals, and never reach the agent.
CLASSES = {
    "Ball_": "ball",
    "Bed_": "bed",
    "Chair": "chair",
    "Refrigerator_": "refrigerator",
    "Sofa": "sofa",
    "Trash_": "trash can",
    "TV_": "television",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("house", type=Path, help=f"the folder of {SCENE} and objects.json")
    parser.add_argument("out", type=Path, help="a .json.gz file")
    parser.add_argument("--episodes", type=positive, default=21)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = [thing["name"] for thing in read_json(options.house / "objects.json")]
    labels = {name: label for name in names for start, label in CLASSES.items() if name.startswith(start)}
    scene = Scene(read_parts(options.house / SCENE, "y"), labels, Path(SCENE).stem)
    floorplan = scene.floorplan(ROBOT)
    floor = floorplan.points[floorplan.points[:, 1] < 0.05]  # and no furniture
    endless = searches_in(scene, SCENE, partial(pose_among, floor), Random(options.seed))
    write_episodes(options.out, list(islice(endless, options.episodes)))


if __name__ == "__main__":
    with plain_failures():
        main()
