"""Navigation: whether an agent stops at its goal, and by how direct a way."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sightcheck.core.errors import InputError
from sightcheck.core.progress import track
from sightcheck.core.runner_log import SAMPLES
from sightcheck.core.samples import GENERATED
from sightcheck.evaluation.benchmarks.navigation_data import KINDS, Data, count_up_to, load_data
from sightcheck.evaluation.benchmarks.navigation_routes import (
    Route,
    Step,
    positions_of,
    read_predictions,
    read_route,
    write_predictions,
)
from sightcheck.evaluation.benchmarks.navigation_running import check_request, describe_agent, run_episodes
from sightcheck.evaluation.benchmarks.navigation_scores import Attempt, score_attempts, write_episodes_page
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import PREDICTIONS, Result
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.scene_files import find_scene, open_scene
from sightcheck.navigation.scoring import Distances, measure_distances


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    """No view is seen twice, so nothing is kept in `cache`."""
    check_request(options)
    count = options.limit and options.limit * (len(KINDS) if options.kind else 1)
    data = load_data(options, out, count).only(options.kind)
    episodes = data.first(options.limit)
    rows = run_episodes(options, data, episodes, out)
    write_predictions(out, rows)
    attempts = [
        Attempt(episode, read_route(row, f"{out / SAMPLES}, sample {id}"), Distances(**row["distances"]))
        for episode, (id, row) in zip(episodes, rows.items(), strict=True)
        if episode.goals
    ]
    result = score_attempts(attempts, data.generated)
    describe_agent(result, list(rows.values()))
    if unscored := len(episodes) - len(attempts):
        result.notes.append(
            f"{unscored:,} episodes state no goal, so only a leaderboard can score {out / PREDICTIONS}."
        )
    result.note_coverage(len(episodes), len(data.episodes))
    replays = {id: Path(row["replay"]) for id, row in rows.items() if "replay" in row}
    result.about["replays"] = [page.as_posix() for page in replays.values()]
    write_episodes_page(out, result, attempts, replays)
    result.write(out)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    given = read_predictions(predictions)
    with TemporaryDirectory() as scratch:
        count = count_up_to(str(row.get("id")) for _, row in given.rows)
        data = load_data(options, Path(scratch), count)
        if (named := options.require_data()) == GENERATED:
            named += f" with --seed {options.seed}"
        routes = given.routes({episode.id for episode in data.episodes}, named)
        data = data.only(options.kind)
        if not (predicted := sum(episode.id in routes for episode in data.episodes)):
            raise InputError(f"{predictions}: it predicts no episode of the kind {options.kind}.")
        episodes = [episode for episode in data.episodes if episode.id in routes or not given.logged]
        if hidden := next((episode for episode in episodes if not episode.goals), None):
            raise InputError(
                f"{options.data}, episode {hidden.id}: it states no goal, so only a leaderboard can score it."
            )
        attempts = list(_measured(episodes, routes, options.scenes, data))
    result = score_attempts(attempts, data.generated)
    if given.logged:
        describe_agent(result, [row for _, row in given.rows])
    result.note_coverage(predicted, len(data.episodes))
    if out:
        result.write(out)
        write_episodes_page(out, result, attempts, {})
    return result


def _measured(
    episodes: Sequence[Episode], routes: Mapping[str, Route], scenes: Path | None, data: Data
) -> Iterator[Attempt]:
    """A folder of scenes that was named must hold them all."""
    for episode in track(episodes, "Measuring"):
        at_hand = scenes or find_scene(episode, None, data.path)
        floorplan = open_scene(episode, scenes, data.path).floorplan(episode.robot) if at_hand else None
        route = routes.get(episode.id) or [Step(position=episode.start.position, stop=False)]
        distances = measure_distances(episode, positions_of(route), floorplan)
        yield Attempt(episode, route, distances, episode.id in routes)
