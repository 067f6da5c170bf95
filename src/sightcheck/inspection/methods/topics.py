"""What a small model is to look for, and in which photos."""

from dataclasses import dataclass

from sightcheck.inspection.defects import ANY_DAMAGE, DEFECTS, Defect, asks_of_condition
from sightcheck.inspection.graph import Node, SceneGraph
from sightcheck.inspection.labels import Label, labels_in
from sightcheck.inspection.relevance import photos_of, ranked_for
from sightcheck.inspection.subjects import subjects_of

MOST_TOPICS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Topic:
    place: Label | None
    sought: Defect | str  # a string is a phrase from the question
    candidates: list[str]  # the likeliest first

    @property
    def name(self) -> str:
        return self.sought if isinstance(self.sought, str) else self.sought.name

    @property
    def probe(self) -> str:
        return f"Does the photo show {self.sought}?" if isinstance(self.sought, str) else self.sought.probe

    @property
    def is_survey(self) -> bool:
        """It asks about a place's condition, of which a photo with no damage is evidence too."""
        return self.sought is ANY_DAMAGE and self.place is not None

    def is_described(self, node: Node) -> bool:
        return isinstance(self.sought, Defect) and self.sought.named_in(node.text)


def topics_of(question: str, graph: SceneGraph) -> list[Topic]:
    return every_topic(question, graph)[:MOST_TOPICS]


def every_topic(question: str, graph: SceneGraph) -> list[Topic]:
    """One for each defect that the question names, at each place that both it and the graph name."""
    subjects, ranked = subjects_of(question), ranked_for(question, graph)
    kinds = [Label(word) for word in " ".join(subjects).split() if not ANY_DAMAGE.named_in(word)]
    places = {label: photos for label in labels_in(question) or kinds if (photos := photos_of(label, graph))}
    sought: list[Defect | str] = [defect for defect in DEFECTS if defect.named_in(question)]
    if not sought:
        sought += [ANY_DAMAGE] if places or asks_of_condition(question) else subjects
    topics = [
        Topic(place, one, [name for name in ranked if name in photos])
        for place, photos in places.items()
        for one in sought
    ]
    return topics or [Topic(None, one, ranked) for one in sought]
