"""Run Habitat's episodes with sightcheck's service as the agent. Keep sightcheck_client.py beside it.

    python sightcheck_habitat.py --config benchmark/nav/objectnav/objectnav_hm3d.yaml --out runs/hm3d
    python sightcheck_habitat.py --vlnce --config habitat_extensions/config/vlnce_task.yaml --out runs/r2r

It follows the source of habitat-lab and VLN-CE, and has never been run on Habitat itself.
"""

import argparse
import fcntl
import json
import math
import sys
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Dict, List, Tuple
from urllib.parse import quote

import numpy as np
from sightcheck_client import Episode, ServiceError

ACTIONS = ("stop", "move_forward", "turn_left", "turn_right")  # in the order of the service's numbers
LOG, R2R_PREDICTIONS, RXR_PREDICTIONS = "episodes.jsonl", "predictions.json", "predictions.jsonl"


def setting(node: Any, name: str) -> Any:
    """habitat-lab's keys are in lower case, and in VLN-CE's older release in capitals."""
    return node[name] if name in node else node[name.upper()]


def body_and_sensors(simulator: Any) -> Tuple[Any, Any, Any]:
    if "AGENT_0" in simulator:
        return simulator["AGENT_0"], simulator["DEPTH_SENSOR"], simulator["RGB_SENSOR"]
    body = simulator["agents"][simulator["agents_order"][0]]
    if not {"depth_sensor", "rgb_sensor"} <= set(body["sim_sensors"]):
        raise ValueError("The agent needs a depth_sensor and an rgb_sensor. Add both to the configuration.")
    return body, body["sim_sensors"]["depth_sensor"], body["sim_sensors"]["rgb_sensor"]


def robot_of(simulator: Any) -> Dict[str, float]:
    body, depth, colour = body_and_sensors(simulator)
    x, height, z = setting(depth, "position")
    alike = setting(depth, "hfov") == setting(colour, "hfov") and list(setting(colour, "position")) == [
        0,
        height,
        0,
    ]
    if x or z or not alike or any(setting(depth, "orientation")) or any(setting(colour, "orientation")):
        raise ValueError(
            "The depth and RGB sensors must be level, above the agent's middle, with one place and hfov."
        )
    return {
        "step": setting(simulator, "forward_step_size"),
        "turn_degrees": setting(simulator, "turn_angle"),
        "radius": setting(body, "radius"),
        "height": setting(body, "height"),
        "camera_height": height,
        "view_degrees": setting(depth, "hfov"),
        "max_depth": setting(depth, "max_depth"),
    }


def metres(depth: np.ndarray, sensor: Any) -> np.ndarray:
    """Habitat clips depth to its range, so a value at either end says nothing of where the surface is."""
    near, far = setting(sensor, "min_depth"), setting(sensor, "max_depth")
    if setting(sensor, "normalize_depth"):
        return np.where((depth > 0) & (depth < 1), near + depth * (far - near), 0)
    return np.where((depth > near) & (depth < far), depth, 0)


def pose_of(env: Any) -> Dict[str, Any]:
    state = env.sim.get_agent_state()
    heading = 2 * math.atan2(state.rotation.y, state.rotation.w)
    return {"position": state.position.tolist(), "heading": math.atan2(math.sin(heading), math.cos(heading))}


def task_of(episode: Any) -> Dict[str, str]:
    if getattr(episode, "instruction", None):
        return {"instruction": episode.instruction.instruction_text}
    return {"goal": episode.object_category.replace("_", " ")}


def walk(env: Any, frames: Dict[str, Any], agent: Episode, sensor: Any) -> List[Dict[str, Any]]:
    """Habitat has no step that only senses, so `act` answers such a request with the frames at hand."""
    names = {name.lower(): name for name in env.task.actions}
    path = [dict(pose_of(env), stop=False)]
    while not env.episode_over:
        depth, collided = metres(frames["depth"], sensor), env.sim.previous_step_collided
        action = ACTIONS[agent.act(collided=collided, depth=depth, colour=frames["rgb"], **pose_of(env))]
        frames = env.step({"action": names[action]})
        path.append(dict(pose_of(env), stop=action == "stop"))
    return path


def key_of(episode: Any) -> str:
    """ObjectNav's ids repeat between scenes. It names a file, so a slash is escaped."""
    return quote(Path(episode.scene_id).name.split(".")[0] + "-" + str(episode.episode_id), safe="")


def resume(log: IO[bytes], episodes: List[Any]) -> List[Dict[str, Any]]:
    """Take the log for this run alone, and give its rows. A line that a kill cut short is dropped."""
    try:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ValueError(f"{log.name} is in use by another run. Give each run its own --out.") from None
    log.seek(0)
    lines = [line for line in log if line.endswith(b"\n")]
    rows, tasks = [json.loads(line) for line in lines], {key_of(one): task_of(one) for one in episodes}
    if any(row["key"] not in tasks or not tasks[row["key"]].items() <= row.items() for row in rows):
        raise ValueError(f"{log.name} holds episodes of another data set or split. Use another --out.")
    log.truncate(sum(map(len, lines)))
    return rows


def write_predictions(out: Path, rows: List[Dict[str, Any]], episodes: List[Any]) -> None:
    """In the form that the data's own leaderboard takes. Only RxR's instructions have ids."""
    ids: Dict[str, Any] = {key_of(one): getattr(one.instruction, "instruction_id", None) for one in episodes}
    if None in ids.values():
        (out / R2R_PREDICTIONS).write_text(json.dumps({row["id"]: row["path"] for row in rows}))
        return
    with (out / RXR_PREDICTIONS).open("w") as file:
        for row in sorted(rows, key=lambda row: int(ids[row["key"]])):
            path = [position for position, _ in groupby(step["position"] for step in row["path"])]
            print(json.dumps({"instruction_id": int(ids[row["key"]]), "path": path}), file=file)


def run(env: Any, config: Any, url: str, out: Path, limit: int) -> Dict[str, float]:
    """Gives the means of Habitat's own measures. Episodes that are in the log already are skipped."""
    simulator = setting(config, "simulator")
    robot, sensor = robot_of(simulator), body_and_sensors(simulator)[1]
    steps = setting(setting(config, "environment"), "max_episode_steps")
    out.mkdir(parents=True, exist_ok=True)
    with (out / LOG).open("ab+") as log:
        rows = resume(log, env.episodes)
        done = {row["key"] for row in rows}
        count = min(limit or len(env.episodes), len(env.episodes))
        for number in range(count):
            frames, episode = env.reset(), env.current_episode
            task, key = task_of(episode), key_of(episode)
            if key in done:
                continue
            with Episode(url, robot=robot, max_steps=steps, **task) as agent:
                path = walk(env, frames, agent, sensor)
            agent.save_replay(str(out / (key + ".html")))
            measures = env.get_metrics().items()
            figures = {
                name: float(value) for name, value in measures if isinstance(value, (int, float, np.number))
            }
            rows.append(dict(task, key=key, id=str(episode.episode_id), measures=figures, path=path))
            log.write(json.dumps(rows[-1]).encode() + b"\n")
            log.flush()
            print(f"{number + 1} of {count}, {key}: {figures}", file=sys.stderr)
    if "instruction" in rows[0]:
        write_predictions(out, rows, env.episodes)
    return {name: float(np.mean([row["measures"][name] for row in rows])) for name in rows[0]["measures"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--config", required=True, help="Habitat's task configuration.")
    parser.add_argument("--out", required=True, type=Path, help="For the log and the replays. It resumes.")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="Its token is $SIGHTCHECK_TOKEN.")
    parser.add_argument("--vlnce", action="store_true", help="Run from the top of VLN-CE's repository.")
    parser.add_argument("--limit", type=int, default=0, help="Only so many episodes.")
    parser.add_argument("overrides", nargs="*", help="Habitat's: key=value, or with --vlnce KEY VALUE.")
    arguments = parser.parse_args()

    import habitat

    if arguments.vlnce:
        sys.path.insert(0, ".")
        from habitat_extensions.config.default import get_extended_config

        config = get_extended_config(arguments.config, arguments.overrides)
    else:
        config = habitat.get_config(arguments.config, arguments.overrides).habitat
    with habitat.Env(config) as env:
        try:
            print(json.dumps(run(env, config, arguments.url, arguments.out, arguments.limit)))
        except (ServiceError, ValueError, OSError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
