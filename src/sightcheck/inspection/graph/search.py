"""The photos whose descriptions are nearest to a question."""

from sightcheck.inspection.graph.nodes import SceneGraph
from sightcheck.models.embedding import embed


def nearest(question: str, graph: SceneGraph) -> list[tuple[str, float]]:
    """Every photo with its cosine similarity, the nearest first. Equal ones keep the photos' order."""
    descriptions = embed([node.text for node in graph.nodes.values()])
    # Not a matrix product, whose rounding can differ between two equal rows.
    similarities = (descriptions * embed([question])).sum(axis=1).tolist()
    return sorted(zip(graph.nodes, similarities, strict=True), key=lambda pair: -pair[1])
