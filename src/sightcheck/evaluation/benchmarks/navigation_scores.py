"""The figures of a navigation benchmark. Episodes in one scene are resampled together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.scores_log import SampleScore
from sightcheck.core.statistics import Figure
from sightcheck.evaluation.benchmarks.navigation_routes import Route, positions_of
from sightcheck.evaluation.benchmarks.result import Result, figures_by_measure
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.scoring import Distances, episode_scores, lacks_start

TITLE, GENERATED_TITLE = "navigation", "sightcheck generated houses"
MEASURES = ("success", "spl", "oracle_success", "navigation_error", "ndtw", "sdtw")
NOT_HABITAT = (
    "These figures are not Habitat's: they follow its rules, but sightcheck measured them, "
    "so they do not compare with published ones."
)


@dataclass(frozen=True)
class Attempt:
    episode: Episode
    route: Route
    distances: Distances
    predicted: bool = True  # or else its route is the start alone

    def scores(self) -> dict[str, float]:
        scores = episode_scores(self.episode, positions_of(self.route), self.route[-1].stop, self.distances)
        if self.predicted:
            return scores
        return dict.fromkeys(scores, 0.0) | {"navigation_error": scores["navigation_error"]}


def score_attempts(attempts: Sequence[Attempt], generated: bool) -> Result:
    title = GENERATED_TITLE if generated else TITLE
    scores = [
        SampleScore(title, each.episode.id, scene_name(each.episode), each.episode.task.kind, each.scores())
        for each in attempts
    ]
    figures: dict[str, Any] = dict(figures_of(scores))
    figures["kinds"] = {
        kind: figures_of([each for each in scores if each.slice == kind])
        for kind in sorted({each.slice for each in scores})
    }
    result = Result(title, generated, scores, figures, notes=[NOT_HABITAT])
    _count(result, attempts)
    return result


def figures_of(scores: Sequence[SampleScore]) -> dict[str, Figure]:
    figures = figures_by_measure(scores, MEASURES)
    for figure in figures.values():
        figure["low"] = figure["low"] and max(figure["low"], 0.0)  # few scenes give metres a wide interval
    return figures


def scene_name(episode: Episode) -> str:
    return PurePath(episode.scene).with_suffix("").as_posix()


def write_episodes_page(
    out: Path, result: Result, attempts: Sequence[Attempt], replays: Mapping[str, Path]
) -> None:
    def exhibit(attempt: Attempt, scores: Mapping[str, float]) -> Exhibit:
        episode, ending = attempt.episode, "Stopped" if attempt.route[-1].stop else "Did not stop. Ended"
        walk = (
            f"{ending} {attempt.distances.last:.2f} m from the goal, after {len(attempt.route) - 1} steps. "
            f"SPL {scores['spl']:.2f}."
        )
        return Exhibit(
            id=episode.id,
            slice=episode.task.kind,
            right=bool(scores["success"]),
            pictures=(),
            question=episode.task.text,
            output=walk if attempt.predicted else "No prediction.",
            truth=f"A walk of {attempt.distances.shortest:.2f} m, and a stop within "
            f"{episode.success_distance:g} m of the goal.",
            details=replays.get(episode.id),
        )

    shown = (exhibit(attempt, each.scores) for attempt, each in zip(attempts, result.scores, strict=True))
    write_samples_page(out, result.title, shown, len(attempts))


def _count(result: Result, attempts: Sequence[Attempt]) -> None:
    along = [each.distances.along for each in attempts]
    note = (
        "episodes have no scene here, so their distances to the goal are straight lines. Those pass through "
        "walls, and overstate success. --scenes names the folder of scenes."
    )
    result.count("straight_lines", along.count("straight"), note)
    note = "episodes end where no walk leads to the goal. They fail, and their error is a straight line."
    result.count("cut_off", along.count("cut off"), note)
    given = [each for each in attempts if each.predicted]
    result.count("not_stopped", sum(not each.route[-1].stop for each in given), "episodes end with no stop.")
    late = sum(lacks_start(each.episode, positions_of(each.route)) for each in given)
    result.count("without_start", late, "routes do not begin at their episode's start, so it was put first.")
    long = sum(len(each.route) - 1 > each.episode.task.max_steps for each in given)
    result.count("over_step_limit", long, "routes have too many steps, and are scored whole.")
    unguided = sum(not each.episode.locations for each in attempts)
    result.count("without_reference", unguided, "episodes have no reference path, and so no nDTW or SDTW.")
