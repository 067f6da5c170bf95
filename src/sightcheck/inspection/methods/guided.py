"""EMVR for a small model, which picks among names by their position, but can say what one photo shows.

So the harness shortlists what it may look at, and its looks decide what it cites.
"""

from collections.abc import Sequence

from sightcheck.inspection.actions import Legal, formats
from sightcheck.inspection.context import MOST_SHOWINGS, MOST_TURNS, Parts, history, labelled
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.methods.method import Case
from sightcheck.inspection.methods.one_look import first_photos
from sightcheck.inspection.methods.search import YES, Search
from sightcheck.inspection.methods.telling import answer, shown_in
from sightcheck.inspection.relevance import ranked_for
from sightcheck.inspection.scales import Rating
from sightcheck.inspection.steps import Step
from sightcheck.inspection.trace import Turn
from sightcheck.models.conversation import ChatModel, Message

MOST_COMPARED = 4
MOST_LOOKS = MOST_SHOWINGS - 2  # the best photo is shown again for the rating, and for the model's own words
OWN_WORDS_TOKENS = 32


class Guided:
    def __init__(self, case: Case, graph: SceneGraph, model: ChatModel, with_photos: bool) -> None:
        question = case.setup.question
        self._case, self._graph, self._model = case, graph, model
        self._search = Search(question, graph)
        self._opening = first_photos(case, ranked_for(question, graph)) if with_photos else []
        self._at: str | None = None
        self._looks_left = MOST_LOOKS

    def situation(self, turns: Sequence[Turn]) -> tuple[Parts, Legal]:
        case = self._case
        refusals = history([turn for turn in turns if turn.action is None], case.budget)
        room = min(MOST_COMPARED, self._looks_left) if len(turns) + 1 < MOST_TURNS else 0
        if leads := list(self._search.leads())[:room]:
            beside = self._graph.neighbours(self._at) if self._at else ()
            move = [name for name in leads if name in beside]
            legal = Legal((), "guided", move, leads, leads, most_compared=room)
            opening = [] if turns else labelled(self._opening, case.photos)
            now = f"{case.asking}{refusals}\nLook at some of these photos: {', '.join(leads)}."
            return [case.brief + formats(["MOVE", "COMPARE", "REASON"], "guided"), *opening, now], legal
        cited = self._search.citations()
        now = f"{case.asking}\n{self._found()}{refusals}\nCite: {', '.join(cited) or 'nothing'}."
        parts = [case.brief + formats(["RESPOND"], "guided") + now, *labelled(cited[:1], case.photos)]
        return parts, Legal(self._ratings(), "guided", cite=cited)

    def take(self, step: Step, turn: Turn, earlier: Sequence[Turn]) -> None:
        if step.action == "RESPOND":
            turn.note = self._found() + self._own_words(turn)
        elif step.action:
            self._look(step.photos, turn)

    def findings(self, photo: str) -> list[str]:
        return [shown_in(photo, one, self._graph) for one in self._search.findings() if photo in one.cited]

    def look_again(self, disputed: Sequence[str]) -> bool:
        cited = self._search.citations()
        self._search.disputed.update(disputed)
        self._looks_left = MOST_COMPARED
        return bool(self._search.leads()) or self._search.citations() != cited

    def _look(self, names: Sequence[str], turn: Turn) -> None:
        topics, photos = self._search.leads(), self._case.photos
        # The photo comes first, so that a local model reads it once for all that is asked of it.
        asked = [[Message("user", [photos[one], f"{topics[one].probe} Answer yes or no."])] for one in names]
        replies: dict[str, list[str]] = {}
        for name, (chance, completion) in zip(names, self._model.chance_of_yes(asked), strict=True):
            self._search.record(name, topics[name], chance)
            turn.relevance[name] = round(chance, 4)
            turn.charge(completion, showings=1)
            replies.setdefault(topics[name].probe, []).append(f"{name}: {'yes' if chance > YES else 'no'}.")
        turn.note = " ".join(f"{probe} {' '.join(said)}" for probe, said in replies.items())
        self._looks_left -= len(names)
        self._at = max(names, key=turn.relevance.__getitem__)

    def _found(self) -> str:
        return answer(self._case.setup.question, self._search.findings(), self._graph)

    def _ratings(self) -> Sequence[Rating]:
        """It cannot tell how bad damage is, and left to itself it rates everything as about to fail.

        So damage that it saw is rated away from the scale's ends. It misses too much to call the rest good.
        """
        if self._is_open() or not any(finding.seen for finding in self._search.findings()):
            return ()
        ratings = self._case.setup.scale.ratings
        third = len(ratings) // 3
        return ratings[third : len(ratings) - third]

    def _is_open(self) -> bool:
        """The question is not about damage, so what was seen does not answer it."""
        return all(isinstance(finding.topic.sought, str) for finding in self._search.findings())

    def _own_words(self, turn: Turn) -> str:
        if not (self._is_open() and turn.photos):
            return ""
        best, question = turn.photos[0], self._case.setup.question
        asked = Message("user", [self._case.photos[best], f"{question} Answer in one sentence."])
        (reply,) = self._model.complete([[asked]], OWN_WORDS_TOKENS)
        turn.charge(reply, showings=1)
        return f' Asked the question about {best}, it said: "{" ".join(reply.text.split())}"'
