"""The search that the harness keeps for a small model: where to look next, and what is evidence."""

from collections.abc import Sequence

from sightcheck.inspection.actions import MOST_CITATIONS
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.relevance import relevance
from sightcheck.inspection.subjects import subjects_of
from sightcheck.inspection.trace import Turn
from sightcheck.models.conversation import ChatModel, Message

PROBE = "Does the photo show {}? Answer yes or no."
SHARE_OF_BEST = 0.7


class Search:
    def __init__(self, question: str, graph: SceneGraph, photos: Photos, model: ChatModel) -> None:
        self._photos, self._model = photos, model
        self._priors = {subject: relevance(subject, graph) for subject in subjects_of(question)}
        self._chances: dict[str, float] = {}
        self._disputed: set[str] = set()

    def subject_of(self, name: str) -> str:
        return max(self._priors, key=lambda subject: self._priors[subject][name])

    def leads(self) -> list[str]:
        unseen = [name for name in self._photos if name not in self._chances]
        return sorted(unseen, key=lambda name: -self._priors[self.subject_of(name)][name])

    def look(self, names: Sequence[str], turn: Turn) -> None:
        asked = [
            [Message("user", [self._photos[name], PROBE.format(self.subject_of(name))])] for name in names
        ]
        for name, (chance, completion) in zip(names, self._model.chance_of_yes(asked), strict=True):
            self._chances[name] = turn.relevance[name] = round(chance, 4)
            turn.charge(completion, showings=1)

    def rule_out(self, names: Sequence[str]) -> None:
        self._disputed.update(names)

    def evidence(self) -> list[str]:
        chances = {name: chance for name, chance in self._chances.items() if name not in self._disputed}
        best = sorted(chances, key=lambda name: -chances[name])[:MOST_CITATIONS]
        return [name for name in best if chances[name] >= SHARE_OF_BEST * chances[best[0]]]
