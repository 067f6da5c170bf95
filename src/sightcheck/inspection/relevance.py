"""Which photos the graph's text points to."""

import re

from sightcheck.inspection.graph import SceneGraph, nearest
from sightcheck.inspection.subjects import labels_in

LABEL_BONUS = 1.0


def relevance(text: str, graph: SceneGraph) -> dict[str, float]:
    """An embedding hardly tells "Pier 1" from "Pier 2", so a label that both texts have counts too."""
    labels = [re.compile(rf"\b{re.escape(label)}\b", re.IGNORECASE) for label in labels_in(text)]
    return {
        name: similarity + LABEL_BONUS * any(label.search(graph.nodes[name].text) for label in labels)
        for name, similarity in nearest(text, graph)
    }


def ranked_for(text: str, graph: SceneGraph) -> list[str]:
    scores = relevance(text, graph)
    return sorted(scores, key=lambda name: -scores[name])
