"""EMVR for a small model, which picks among names by their position, but can say what one photo shows.

So the harness shortlists what it may look at, and its looks decide what it cites.
"""

from collections.abc import Sequence

from sightcheck.inspection.actions import Legal, formats
from sightcheck.inspection.context import MOST_SHOWINGS, MOST_TURNS, Parts, history, labelled
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.methods.method import Case
from sightcheck.inspection.methods.one_look import first_photos
from sightcheck.inspection.methods.search import Search
from sightcheck.inspection.relevance import ranked_for
from sightcheck.inspection.steps import Step
from sightcheck.inspection.trace import Turn
from sightcheck.models.conversation import ChatModel

MOST_COMPARED = 4


class Guided:
    def __init__(self, case: Case, graph: SceneGraph, model: ChatModel, with_photos: bool) -> None:
        question = case.setup.question
        self._case, self._graph = case, graph
        self._search = Search(question, graph, case.photos, model)
        self._opening = first_photos(case, ranked_for(question, graph)) if with_photos else []
        self._at: str | None = None
        self._looks_left = MOST_SHOWINGS - 1  # the answer is given with the best photo in view

    def situation(self, turns: Sequence[Turn]) -> tuple[Parts, Legal]:
        case, ratings = self._case, self._case.setup.scale.ratings
        room = min(MOST_COMPARED, self._looks_left) if len(turns) + 1 < MOST_TURNS else 0
        if leads := self._search.leads()[:room]:
            beside = self._graph.neighbours(self._at) if self._at else ()
            move = [name for name in leads if name in beside]
            legal = Legal(ratings, True, move, leads, leads, most_compared=room, whole=True)
            opening = [] if turns else labelled(self._opening, case.photos)
            told = formats(["MOVE", "COMPARE", "REASON"], terse=True)
            now = f"\nLook at some of these photos: {', '.join(leads)}."
            return [case.brief + told, *opening, case.asking + history(turns, case.budget) + now], legal
        cited = self._search.evidence()
        told = formats(["RESPOND"], terse=True)
        parts = [case.brief + told, *labelled(cited[:1], case.photos), case.asking]
        return parts, Legal(ratings, True, cite=cited, whole=True)

    def take(self, step: Step, turn: Turn, earlier: Sequence[Turn]) -> None:
        if step.action not in (None, "RESPOND"):
            self._search.look(step.photos, turn)
            self._looks_left -= len(step.photos)
            self._at = max(step.photos, key=turn.relevance.__getitem__)

    def findings(self, photo: str) -> list[str]:
        return [self._search.subject_of(photo)]

    def look_again(self, disputed: Sequence[str]) -> bool:
        self._search.rule_out(disputed)
        self._looks_left = MOST_COMPARED
        return bool(self._search.leads())
