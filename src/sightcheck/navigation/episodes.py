"""Episodes, in Habitat's files: R2R and RxR for VLN-CE, HM3D ObjectNav, and OVON."""

import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
from sightcheck.navigation.habitat_format import EpisodeFile, Goal, Own, Rules, Truth, read_as
from sightcheck.navigation.senses import Point, Pose, Robot, Task


@dataclass(frozen=True, slots=True)
class Episode:
    id: str  # an object search's is SCENE/ID, since Habitat's repeat between scenes
    scene: str
    start: Pose
    task: Task
    robot: Robot
    goals: tuple[Point, ...]  # a route's end, or every view point; none in a leaderboard's test split
    success_distance: float
    shortest: float | None
    locations: tuple[Point, ...] = ()  # the reference walk
    sliding: bool = True
    categories: tuple[str, ...] = ()  # narrower kinds that count too


def _stem(path: str) -> str:
    """A Windows path takes both kinds of slash."""
    return PureWindowsPath(path).name.partition(".")[0]


def _truth_beside(path: Path, ending: str = ".json.gz") -> Path:
    return path.with_name(re.sub(r"(?i)(\.json)?(\.gz)?$", "", path.name) + f"_gt{ending}")


def _heading(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (w * y + x * z), w * w - x * x - y * y + z * z)


def _places(goals: Sequence[Goal]) -> tuple[Point, ...]:
    return tuple(view.agent_state.position for goal in goals for view in goal.view_points or ())


def _read_file(path: Path) -> list[Episode]:
    file, episodes = read_as(EpisodeFile, path), []
    if not file.episodes and path.parent.name != "content":  # ObjectNav's top file only lists categories
        return [one for part in sorted(path.parent.glob("content/[!.]*.json.gz")) for one in _read_file(part)]
    siblings = [_truth_beside(path, ending) for ending in (".json.gz", ".json")]  # either may be unpacked
    truths = next((read_as(dict[str, Truth], one) for one in siblings if one.is_file()), {})

    @cache  # so that a scene's episodes share their thousands of view points
    def view_points(scene: str, *categories: str) -> tuple[Point, ...]:
        keys = [f"{PureWindowsPath(scene).name}_{category}" for category in categories]
        return _places([goal for key in keys for goal in file.goals_by_category.get(key, ())])

    for one in file.episodes:
        name, where = one.episode_id, f"{path}, episode {one.episode_id}"
        rules = file.sightcheck.rules.get(name, one.rules) if file.sightcheck else one.rules
        children = tuple(one.children_object_categories or ())
        if one.instruction:
            task = Task("instruction", one.instruction.instruction_text.strip(), rules.max_steps)
            goals = tuple(goal.position for goal in one.goals or ())
        elif one.object_category:
            name = f"{_stem(one.scene_id)}/{name}"
            task = Task("object", one.object_category.replace("_", " "), rules.max_steps)
            goals = _places(one.goals or ()) or view_points(one.scene_id, one.object_category, *children)
            if not goals:
                raise InputError(f"{where}: goals_by_category has no view point of '{one.object_category}'.")
        else:
            raise InputError(f"{where}: it has neither an instruction nor an object_category.")
        shortest = one.info.geodesic_distance if one.info else None
        episodes.append(
            Episode(
                name,
                one.scene_id,
                Pose(one.start_position, _heading(*one.start_rotation)),
                task,
                rules.robot,
                goals,
                rules.success_distance,
                shortest if goals and shortest is not None and math.isfinite(shortest) else None,
                tuple(truths[name].locations) if name in truths else (),
                rules.sliding,
                children,
            )
        )
    if any(one.task.kind == "object" for one in episodes) and len({one.id for one in episodes}) < len(
        episodes
    ):
        # Habitat ignores ObjectNav's stored ids and counts, so a file may repeat them within a scene.
        return [replace(one, id=f"{_stem(one.scene)}/{index}") for index, one in enumerate(episodes)]
    return episodes


def _files_in(folder: Path) -> list[Path]:
    """A split's own files, or failing that those one folder down."""
    for pattern in ("*.json.gz", "content/*.json.gz", "*/*.json.gz"):
        if files := [file for file in sorted(folder.glob(pattern)) if not file.name.endswith("_gt.json.gz")]:
            return [file for file in files if not file.name.startswith(".")]
    return []


def read_episodes(path: Path) -> list[Episode]:
    """From a `.json.gz` or `.json` file, or from a split's folder."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder of episodes.")
    episodes = [one for file in (_files_in(path) if path.is_dir() else [path]) for one in _read_file(file)]
    if not episodes:
        raise InputError(f"{path}: it holds no episodes. Name a split's .json.gz file, or its folder.")
    name, count = Counter(one.id for one in episodes).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path}: {count} episodes have the id {name}. Name one split's file.")
    return episodes


def _write(path: Path, value: object) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(gzip.compress(json.dumps(value, allow_nan=False).encode(), 6, mtime=0))


def _stored(episodes: Sequence[Episode]) -> dict[str, Any]:
    rows, rules = [], {}
    by_category: dict[str, list[dict[str, Any]]] = {}
    for one in episodes:
        name, half = one.id.removeprefix(f"{_stem(one.scene)}/"), one.start.heading / 2
        row: dict[str, Any] = {
            "episode_id": name,
            "scene_id": one.scene,
            "start_position": one.start.position,
            "start_rotation": (0, math.sin(half), 0, math.cos(half)),
            "info": {"geodesic_distance": one.shortest},
            "goals": [],
        }
        if one.task.kind == "instruction":
            row["goals"] = [{"position": goal, "radius": one.success_distance} for goal in one.goals]
            row["instruction"] = {"instruction_text": one.task.text}
            row |= {"reference_path": one.locations, "trajectory_id": name}
        else:
            row["object_category"] = one.task.text
            row |= {"children_object_categories": one.categories} if one.categories else {}
            views = [
                {"agent_state": {"position": at, "rotation": (0, 0, 0, 1)}, "iou": 1} for at in one.goals
            ]
            goal = {"position": one.goals[0], "object_id": one.task.text, "view_points": views}
            if by_category.setdefault(f"{PureWindowsPath(one.scene).name}_{one.task.text}", [goal]) != [goal]:
                row["goals"] = [goal]
        rows.append(row)
        rules[name] = Rules(
            robot=one.robot,
            success_distance=one.success_distance,
            sliding=one.sliding,
            max_steps=one.task.max_steps,
        )
    extra = {"goals_by_category": by_category} if by_category else {"instruction_vocab": {"word_list": []}}
    return {"episodes": rows, **extra, "sightcheck": Own(rules=rules).model_dump()}


def write_episodes(path: Path, episodes: Sequence[Episode]) -> None:
    """One kind of episode: routes with their `_gt` sibling, or searches by scene in `content/`."""
    (kind,) = {one.task.kind for one in episodes}
    if kind == "instruction":
        _write(_truth_beside(path), {one.id: {"locations": one.locations} for one in episodes})
        _write(path, _stored(episodes))
        return
    numbers = {text: index for index, text in enumerate(sorted({one.task.text for one in episodes}))}
    top = {"category_to_task_category_id": numbers, "category_to_scene_annotation_category_id": numbers}
    for scene in {one.scene for one in episodes}:
        own = [one for one in episodes if one.scene == scene]
        _write(path.parent / "content" / f"{_stem(scene)}.json.gz", top | _stored(own))
    _write(path, top | {"episodes": []})
