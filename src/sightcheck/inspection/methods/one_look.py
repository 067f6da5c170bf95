"""Multi-frame, Socratic, and multi-frame with the graph: all that they will see is in the first prompt."""

from collections.abc import Sequence

from sightcheck.inspection.actions import Legal, Style, formats
from sightcheck.inspection.context import Parts, history, labelled, listing, spread
from sightcheck.inspection.graph import SceneGraph, nearest
from sightcheck.inspection.methods.method import Case
from sightcheck.inspection.steps import Step
from sightcheck.inspection.subjects import subjects_of
from sightcheck.inspection.trace import Turn


class OneLook:
    def __init__(self, case: Case, graph: SceneGraph | None, with_photos: bool) -> None:
        self._case = case
        self._style: Style = "terse" if case.setup.small else "full"
        self._opening: Parts = [case.brief, formats(["RESPOND"], self._style)]
        if graph:
            ranked = [name for name, _ in nearest(case.setup.question, graph)]
            lines = listing(graph, ranked, case.budget)
            self._opening.append("\n\nThe scene graph:\n" + "\n".join(lines.values()))
            self._shown = first_photos(case, ranked) if with_photos else list(lines)
        else:
            self._shown = spread(list(case.photos), case.budget)
        if with_photos:
            self._opening += ["\n\nThe photos:", *labelled(self._shown, case.photos)]

    def situation(self, turns: Sequence[Turn]) -> tuple[Parts, Legal]:
        case = self._case
        legal = Legal(case.setup.scale.ratings, self._style, cite=self._shown)
        return [*self._opening, history(turns, case.budget) + case.asking], legal

    def take(self, step: Step, turn: Turn, earlier: Sequence[Turn]) -> None:
        pass

    def findings(self, photo: str) -> list[str]:
        return subjects_of(self._case.setup.question)

    def look_again(self, disputed: Sequence[str]) -> bool:
        return False


def first_photos(case: Case, ranked: Sequence[str]) -> list[str]:
    """All, or the most relevant that fit. They keep their own order, so that questions share a prefix."""
    kept = set(ranked[: case.budget.pictures])
    return [name for name in case.photos if name in kept]
