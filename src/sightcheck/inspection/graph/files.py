"""scene_graph.json, in the format of BridgeEQA's authors."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_json
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief, folded
from sightcheck.core.safe_text import encodable
from sightcheck.inspection.graph.nodes import Edge, Node, SceneGraph, joined

VERSION = 1
MAX_BYTES = 2**26
_FIELDS = ("image_name", "central_focus", "image_description", "edges")


def write_graph(path: Path, graph: SceneGraph) -> None:
    def entry(node: Node) -> dict[str, object]:
        edges = [{"connected_to": one.to, "description_of_connection": one.description} for one in node.edges]
        return {
            **dict(zip(_FIELDS, (node.name, node.focus, node.description, edges), strict=True)),
            **node.extras,
        }

    write_json(path, {"version": VERSION, "nodes": [entry(node) for node in graph.nodes.values()]})


def read_graph(path: Path, names: Collection[str] | None = None) -> SceneGraph:
    """With `names`, those photos are its nodes, and one that the file lacks has no description."""
    listed = listed_nodes(path)
    names = dict.fromkeys(node.name for node in listed) if names is None else names
    photo_called = _matcher(names)
    nodes = {name: Node(name, "", "") for name in names}
    strays, dangling = [], 0
    for node in listed:
        if (name := photo_called(node.name)) is None:
            strays.append(node.name)
            continue
        targets = [(photo_called(edge.to), edge.description) for edge in node.edges]
        dangling += sum(to is None for to, _ in targets)
        edges = (*nodes[name].edges, *(Edge(to, why) for to, why in targets if to and to != name))
        # A photo that is listed twice keeps its first description, and the edges of both.
        nodes[name] = replace(nodes[name] if nodes[name].text else node, name=name, edges=edges)
    notices = []
    if strays:
        notices.append(
            f"{path}: left out {len(strays)} nodes that name no photo, such as {brief(strays[0])}."
        )
    if dangling:
        notices.append(f"{path}: left out {dangling} edges that name no photo.")
    return SceneGraph(joined(nodes), tuple(notices))


def listed_nodes(path: Path) -> list[Node]:
    """As the file has them, in its order."""
    document = parse_json(read_text(path, MAX_BYTES), path)
    entries = document.get("nodes") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not entries:
        raise InputError(f'{path}: a scene graph is {{"nodes": [...]}}, with at least one node.')
    if str(document.get("version", VERSION)) != str(VERSION):
        raise InputError(f"{path}: its format is version {brief(document['version'])}. Upgrade sightcheck.")
    return [_node(entry, f"{path}, node {number}") for number, entry in enumerate(entries, start=1)]


def _node(entry: Any, place: str) -> Node:
    if not isinstance(entry, dict) or not (name := _text(entry, "image_name", place)):
        raise InputError(f"{place}: it has no image_name.")
    if not entry.keys() & {"central_focus", "image_description"}:
        raise InputError(f"{place}: it has neither central_focus nor image_description.")
    listed = entry.get("edges") or []
    if not isinstance(listed, list) or not all(isinstance(edge, dict) for edge in listed):
        raise InputError(f"{place}: edges must be a list of objects, each with connected_to.")
    edges = tuple(
        Edge(_text(edge, "connected_to", place), _text(edge, "description_of_connection", place))
        for edge in listed
    )
    extras = {key: value for key, value in entry.items() if key not in _FIELDS and isinstance(value, str)}
    return Node(
        name, _text(entry, "central_focus", place), _text(entry, "image_description", place), edges, extras
    )


def _text(entry: dict[str, Any], key: str, place: str) -> str:
    if not isinstance(value := entry.get(key), str | int | None):
        raise InputError(f"{place}: {key} is {brief(value)}, which is not text.")
    return "" if value is None else encodable(str(value)).strip()


def _matcher(names: Collection[str]) -> Callable[[str], str | None]:
    """The model that wrote a graph may have changed a name's case, folder or suffix. None unless one fits."""

    def forms(name: str) -> list[str]:
        path = PurePosixPath(folded(name).replace("\\", "/"))
        return [str(path), path.name, path.stem]

    exact, owners = set(names), defaultdict(set)
    for name in names:
        for form in forms(name):
            owners[form].add(name)

    def match(name: str) -> str | None:
        fitting = {name} if name in exact else next((owners[one] for one in forms(name) if one in owners), ())
        return next(iter(fitting)) if len(fitting) == 1 else None

    return match
