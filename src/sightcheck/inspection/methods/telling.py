"""A small model's findings as sentences. Its own, written inside JSON, are seldom sentences at all."""

from collections.abc import Sequence

from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.labels import labels_in
from sightcheck.inspection.methods.search import Finding
from sightcheck.inspection.relevance import photos_of


def answer(question: str, findings: Sequence[Finding], graph: SceneGraph) -> str:
    unknown = [label for label in labels_in(question) if not photos_of(label, graph)]
    doubts = (f"No photo could be identified as {label}." for label in unknown)
    return " ".join([*doubts, *(_sentence(finding, graph) for finding in findings)])


def _sentence(finding: Finding, graph: SceneGraph) -> str:
    topic, place = finding.topic, finding.topic.place
    where = "" if place is None else f" on {place}" if place.number else f" on the {place}"
    if not finding.seen:
        looked_at = "the one photo" if finding.looked_at == 1 else f"the {finding.looked_at} photos"
        if not finding.looked_at:
            return f"The model had no turn left to look for {topic.name}{where}."
        return f"The model sees no clear sign of {topic.name}{where} in {looked_at} that it looked at."
    unsure = [name for name in finding.cited if name not in finding.seen and not topic.is_survey]
    also = f", and less surely in {_listed(unsure, finding, graph)}" if unsure else ""
    return f"The model sees {topic.name}{where} in {_listed(finding.seen, finding, graph)}{also}."


def shown_in(name: str, finding: Finding, graph: SceneGraph) -> str:
    """What the answer takes this photo to show, as a noun phrase."""
    place = _place(name, finding, graph)
    if not place:
        return finding.topic.name
    return place if finding.topic.is_survey or not finding.seen else f"{finding.topic.name} on {place}"


def _place(name: str, finding: Finding, graph: SceneGraph) -> str:
    """Where the question names a kind of element, the photo's own mark says which one it is."""
    place = finding.topic.place
    if place is None or place.number:
        return str(place or "")
    mark = next(filter(place.covers, labels_in(graph.nodes[name].text)))
    return f"{mark.kind.title()} {mark.number}"


def _listed(names: Sequence[str], finding: Finding, graph: SceneGraph) -> str:
    of_a_kind = finding.topic.place and not finding.topic.place.number
    *others, last = (f"{name} ({_place(name, finding, graph)})" if of_a_kind else name for name in names)
    return f"{', '.join(others)} and {last}" if others else last
