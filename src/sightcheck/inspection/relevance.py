"""Which photos the graph's text points to."""

from sightcheck.inspection.graph import SceneGraph, nearest
from sightcheck.inspection.labels import Label, labels_in


def photos_of(label: Label, graph: SceneGraph) -> set[str]:
    return {name for name, node in graph.nodes.items() if any(map(label.covers, labels_in(node.text)))}


def ranked_for(question: str, graph: SceneGraph) -> list[str]:
    """An embedding hardly tells "Pier 1" from "Pier 2", so photos with a label of the question's lead."""
    named = {name for label in labels_in(question) for name in photos_of(label, graph)}
    return sorted((name for name, _ in nearest(question, graph)), key=lambda name: name not in named)
