"""EMVR as the paper has it: the model reads the graph, and chooses what to look at and when to answer."""

from collections.abc import Sequence

from sightcheck.inspection.actions import Legal, formats
from sightcheck.inspection.context import (
    MOST_SHOWINGS,
    MOST_TURNS,
    Parts,
    entry,
    history,
    labelled,
    listing,
)
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.methods.method import Case
from sightcheck.inspection.methods.one_look import first_photos
from sightcheck.inspection.relevance import ranked_for
from sightcheck.inspection.steps import Step
from sightcheck.inspection.subjects import subjects_of
from sightcheck.inspection.trace import Turn

MOST_COMPARED, MOST_NEIGHBOURS = 6, 12
SHOWINGS_AFTER_A_DISPUTE = 4
RULES = f"""You work in turns, one action each, on a scene graph whose nodes are the photos.
MOVE goes to a neighbour of the photo that you are at, and shows it.
COMPARE shows 2 to {MOST_COMPARED} photos side by side. REASON shows one photo.
RESPOND ends the work. It may cite only photos that you have seen, since a description can be wrong.
Photos are shown for one turn, so write in "notes" all that you will need of them, with their names.
"""


class Roaming:
    def __init__(self, case: Case, graph: SceneGraph, with_photos: bool) -> None:
        self._case, self._graph = case, graph
        self._ranked = ranked_for(case.setup.question, graph)
        self._lines = listing(graph, self._ranked, case.budget)
        self._at, self._showings_left = self._ranked[0], MOST_SHOWINGS
        self._in_view = first_photos(case, self._ranked) if with_photos else []
        self._seen: dict[str, None] = {}
        self._must_look = False

    def situation(self, turns: Sequence[Turn]) -> tuple[Parts, Legal]:
        case = self._case
        self._seen |= dict.fromkeys(self._in_view)
        linked = set(self._graph.neighbours(self._at))
        neighbours = [name for name in self._ranked if name in linked][:MOST_NEIGHBOURS]
        legal = self._legal(neighbours, turns_left=MOST_TURNS - len(turns))
        actions = formats(["MOVE", "COMPARE", "REASON", "RESPOND"], "full")
        shared = f"{case.brief}{RULES}{actions}\n\nThe scene graph:\n" + "\n".join(self._lines.values())
        beside = (
            name if name in self._lines else entry(self._graph.nodes[name], case.budget)
            for name in neighbours
        )
        now = (
            f"\n\nTurn {len(turns) + 1} of {MOST_TURNS}. You are at {self._at}, whose neighbours are:"
            + "".join(f"\n{line}" for line in beside)
            + f"\nYou may see {self._showings_left} more photos. Legal now: {', '.join(legal.photos)}."
        )
        return [
            shared + case.asking + history(turns, case.budget) + now,
            *labelled(self._in_view, case.photos),
        ], legal

    def _legal(self, neighbours: list[str], turns_left: int) -> Legal:
        ratings, seen = self._case.setup.scale.ratings, list(self._seen)
        if turns_left == 1 or not self._showings_left:
            return Legal(ratings, "full", cite=seen)
        known = list(dict.fromkeys([*self._lines, *neighbours, *seen]))
        cite = seen if seen and not self._must_look else None
        return Legal(ratings, "full", neighbours, known, known, cite, min(MOST_COMPARED, self._showings_left))

    def take(self, step: Step, turn: Turn, earlier: Sequence[Turn]) -> None:
        # Notes are on the photos in view, so they belong to the turn that asked for those.
        if earlier and earlier[-1].photos == self._in_view and not earlier[-1].note:
            earlier[-1].note = step.notes
        elif step.action != "RESPOND":
            turn.note = step.notes
        if step.action is None:
            return
        self._in_view = [] if step.action == "RESPOND" else step.photos
        self._showings_left -= len(self._in_view)
        self._must_look = False
        if self._in_view:
            self._at = self._in_view[0]

    def findings(self, photo: str) -> list[str]:
        return subjects_of(self._case.setup.question)

    def look_again(self, disputed: Sequence[str]) -> bool:
        self._at, self._must_look = disputed[0], True
        self._showings_left = max(self._showings_left, SHOWINGS_AFTER_A_DISPUTE)
        return True
