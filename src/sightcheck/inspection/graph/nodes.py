"""Nodes, edges and the graph that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

Kind = Literal["detail of", "supports", "next to", "similar condition", "part of"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_LISTED_AFTER = "next to: follows it in the list, and no other edge joins them"


@dataclass(frozen=True, slots=True)
class Edge:
    to: str
    description: str

    @property
    def kind(self) -> Kind | None:
        """The authors' format has only free text, which starts with the kind in a graph built here."""
        return next((kind for kind in KINDS if self.description.casefold().startswith(kind)), None)


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    focus: str
    description: str
    edges: tuple[Edge, ...] = ()
    extras: Mapping[str, object] = field(default_factory=dict)  # a file's other fields, such as object_id

    @property
    def text(self) -> str:
        """All that is known of the photo, which never includes its name."""
        if self.focus.casefold() in self.description.casefold():
            return self.description
        return f"{self.focus.rstrip('.')}. {self.description}".strip()


@dataclass(frozen=True)
class SceneGraph:
    nodes: Mapping[str, Node]  # by name, in the photos' order; every edge leads to one of them
    notices: tuple[str, ...] = field(default=(), compare=False)

    def neighbours(self, name: str) -> tuple[str, ...]:
        """An edge can be walked both ways. The node's own edges come first."""
        return self._neighbours[name]

    def reachable(self, start: str) -> set[str]:
        found, frontier = {start}, [start]
        while frontier:
            new = [name for name in self.neighbours(frontier.pop()) if name not in found]
            found.update(new)
            frontier += new
        return found

    @cached_property
    def _neighbours(self) -> dict[str, tuple[str, ...]]:
        linked = {name: [edge.to for edge in node.edges] for name, node in self.nodes.items()}
        for name, node in self.nodes.items():
            for edge in node.edges:
                linked[edge.to].append(name)
        return {name: tuple(dict.fromkeys(others)) for name, others in linked.items()}


def joined(nodes: Mapping[str, Node]) -> dict[str, Node]:
    """With one more edge for each group that cannot be reached, in place of any added so before."""
    nodes = {
        name: replace(node, edges=tuple(edge for edge in node.edges if edge.description != _LISTED_AFTER))
        for name, node in nodes.items()
    }
    graph, whole, reached, previous = SceneGraph(nodes), dict(nodes), set[str](), None
    for name, node in nodes.items():
        if name not in reached:
            reached |= graph.reachable(name)
            if previous is not None:
                whole[name] = replace(node, edges=(*node.edges, Edge(previous, _LISTED_AFTER)))
        previous = name
    return whole
