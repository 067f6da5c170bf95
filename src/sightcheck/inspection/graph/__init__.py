"""The scene graph: a node a photo, and edges between photos that belong together."""

from sightcheck.inspection.graph.building import graph_for
from sightcheck.inspection.graph.describing import Cancelled
from sightcheck.inspection.graph.files import read_graph, write_graph
from sightcheck.inspection.graph.nodes import KINDS, Edge, Node, SceneGraph
from sightcheck.inspection.graph.search import nearest

__all__ = [
    "KINDS",
    "Cancelled",
    "Edge",
    "Node",
    "SceneGraph",
    "graph_for",
    "nearest",
    "read_graph",
    "write_graph",
]
