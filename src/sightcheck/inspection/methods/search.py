"""The search that the harness keeps for a small model: where to look next, and what is evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from sightcheck.inspection.actions import MOST_CITATIONS
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.methods.topics import Topic, topics_of

T = TypeVar("T")
YES = 0.5
# A small model leans to no, by an amount that differs from place to place. So a photo is also evidence
# when its odds are at least this share of the best photo's.
SHARE_OF_ODDS = 0.22


@dataclass(frozen=True, slots=True)
class Finding:
    topic: Topic
    looked_at: int
    cited: list[str]  # the likeliest first
    seen: list[str]  # those of them of which the model said yes


class Search:
    def __init__(self, question: str, graph: SceneGraph) -> None:
        self._graph = graph
        self._chances: dict[Topic, dict[str, float]] = {topic: {} for topic in topics_of(question, graph)}
        self.disputed: set[str] = set()

    def leads(self) -> dict[str, Topic]:
        """The photos to look at next, each with what to look for. Topics take turns."""
        leads: dict[str, Topic] = {}
        for name, topic in _in_turn([(name, one) for name in self._unseen(one)] for one in self._chances):
            leads.setdefault(name, topic)
        return leads

    def record(self, name: str, topic: Topic, chance: float) -> None:
        self._chances[topic][name] = chance

    def findings(self) -> list[Finding]:
        evidence = {topic: self._evidence(topic) for topic in self._chances}
        kept = list(dict.fromkeys(_in_turn(evidence.values())))[:MOST_CITATIONS]
        findings = []
        for topic, chances in self._chances.items():
            cited = [name for name in evidence[topic] if name in kept]
            findings.append(Finding(topic, len(chances), cited, [one for one in cited if chances[one] > YES]))
        return findings

    def citations(self) -> list[str]:
        return list(dict.fromkeys(_in_turn(finding.cited for finding in self.findings())))

    def _unseen(self, topic: Topic) -> list[str]:
        """First those whose description has what is sought, then the neighbours of those that showed it."""
        chances, nodes = self._chances[topic], self._graph.nodes
        beside = {other for name in chances if chances[name] > YES for other in self._graph.neighbours(name)}
        unseen = [name for name in topic.candidates if name not in chances and name not in self.disputed]
        return sorted(unseen, key=lambda name: (not topic.is_described(nodes[name]), name not in beside))

    def _evidence(self, topic: Topic) -> list[str]:
        chances = self._chances[topic]
        names = sorted(chances, key=lambda name: -chances[name])
        best = chances[names[0]] if names else 0
        if not topic.is_survey:
            # Compared as products, since an endpoint's chances may be just 0 and 1.
            close = {one for one, p in chances.items() if p * (1 - best) >= SHARE_OF_ODDS * best * (1 - p)}
            names = [name for name in names if chances[name] > YES or (topic.place and name in close)]
        # What the verifier disputes is kept only where there is nothing else, and the answer then says so.
        return [name for name in names if name not in self.disputed] or names


def _in_turn(lists: Iterable[Sequence[T]]) -> list[T]:
    return [one for row in zip_longest(*lists) for one in row if one is not None]
