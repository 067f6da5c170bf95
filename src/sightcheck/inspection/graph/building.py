"""From photos to their scene graph."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sightcheck.core.errors import SightcheckError
from sightcheck.core.paths import user_cache
from sightcheck.core.pictures import picture_key
from sightcheck.core.progress import say, track
from sightcheck.inspection.cache import source_folder
from sightcheck.inspection.graph.describing import Describer
from sightcheck.inspection.graph.description import Description
from sightcheck.inspection.graph.files import read_graph
from sightcheck.inspection.graph.linking import link
from sightcheck.inspection.graph.nodes import Node, SceneGraph, joined
from sightcheck.inspection.photos import Photos
from sightcheck.models.conversation import ChatModel
from sightcheck.models.embedding import embed

NAMED_PHOTOS = 3


def graph_for(
    photos: Photos,
    model: ChatModel,
    fallback: ChatModel | None = None,
    *,
    cache: Path | None = None,
    cancelled: Callable[[], bool] | None = None,
    on_photo: Callable[[int, int], None] | None = None,
) -> SceneGraph:
    """A graph that came with the photos is kept, and only the photos that it lacks are described.

    `fallback` takes those for which `model` gave no usable reply, or could not name a subject. Descriptions
    are kept under `cache`, by default the user's. `on_photo` is given the photos done, and the number to do.
    """
    given = read_graph(photos.graph_file, photos) if photos.graph_file else SceneGraph({})
    wanted = [name for name in photos if name not in given.nodes or not given.nodes[name].text]
    graph, vectors = given, source_folder(cache, photos.source)
    if wanted:
        keys = {name: picture_key(photos[name]) for name in track(wanted, "Comparing photos with the cache")}
        found: dict[str, Description] = {}
        folder = (cache or user_cache()) / "descriptions"
        for one in filter(None, (model, fallback)):
            describer = Describer(one, folder, one is (fallback or model), cancelled, on_photo)
            known = {key for key, description in found.items() if description.subject}
            found |= describer.describe({key: photos[name] for name, key in keys.items() if key not in known})
        if not found and len(wanted) == len(photos):
            raise SightcheckError(
                f"{model.identity['name']} gave no usable description of any photo. "
                "Name another vision model, or a fallback model."
            )
        # In the order of their content, so that their names decide nothing.
        described = {name: found.get(keys[name]) for name in sorted(wanted, key=keys.__getitem__)}
        graph = _grown(given, described, list(photos), vectors)
    # Every search starts from these, and finds them in memory.
    embed([node.text for node in graph.nodes.values()], vectors / "nodes.safetensors")
    for notice in graph.notices:
        say(notice)
    return graph


def _grown(
    given: SceneGraph, described: dict[str, Description | None], order: list[str], vectors: Path
) -> SceneGraph:
    known = {
        name: Description(node.focus, node.description) for name, node in given.nodes.items() if node.text
    }
    new = {name: one or Description("", "") for name, one in described.items()}
    edges, nodes = link(new | known, vectors), dict(given.nodes)
    for name, one in new.items():
        node = nodes.get(name, Node(name, "", ""))
        nodes[name] = replace(node, focus=one.subject, description=one.text, edges=edges[name] + node.edges)
    notices = given.notices
    if failed := [name for name in order if name in new and not new[name].text]:
        listed = ", ".join(failed[:NAMED_PHOTOS]) + ", ..." * (len(failed) > NAMED_PHOTOS)
        notices += (
            f"No usable description came for {len(failed)} of {len(order)} photos ({listed}). They can still "
            "be looked at, but are harder to find. A stronger fallback model can describe them.",
        )
    return SceneGraph(joined({name: nodes[name] for name in order}), notices)
