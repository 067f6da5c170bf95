"""The pieces of a prompt, each held to its share of a budget."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sightcheck.core.pictures import Picture
from sightcheck.inspection.graph import Node, SceneGraph
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import Turn

Parts = list[str | Picture]
MOST_TURNS = 20
MOST_SHOWINGS = 12  # of photos that the agent asked for, before a dispute
MOST_LISTED = 200  # OpenAI takes 1,000 names in a schema, and four actions share them
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\S")


@dataclass(frozen=True, slots=True)
class Budget:
    """In tokens, as `tokens_in` guesses them, but for `pictures`."""

    graph: int
    node: int  # of one description
    notes: int
    reply: int
    pictures: int  # in one prompt


LARGE = Budget(graph=16_000, node=200, notes=5_000, reply=4_000, pictures=64)  # some think before they reply
SMALL = Budget(graph=2_200, node=32, notes=600, reply=256, pictures=50)  # SmolVLM reads 8,192 tokens


def tokens_in(text: str) -> int:
    """A little over what tokenizers count. An endpoint does not lend its own."""
    return len(_TOKEN.findall(text))


def clipped(text: str, tokens: int) -> str:
    text = " ".join(text.split())
    ends = [found.end() for found in _TOKEN.finditer(text)]
    return text if len(ends) <= tokens else text[: ends[tokens - 1]].rsplit(" ", 1)[0]


def within(lines: Iterable[str], tokens: int) -> list[str]:
    """As many of the first as fit, and at least one."""
    kept: list[str] = []
    for line in lines:
        tokens -= tokens_in(line)
        if tokens < 0 and kept:
            break
        kept.append(line)
    return kept


def entry(node: Node, budget: Budget) -> str:
    return f"{node.name}: {clipped(node.text, budget.node)}"


def listing(graph: SceneGraph, ranked: Sequence[str], budget: Budget) -> dict[str, str]:
    """The graph as text, a line a photo. Edges go first when it is too long, then the least relevant photos.

    A graph that fits keeps its own order, so that every question's prompt starts alike.
    """
    plain = {name: entry(graph.nodes[name], budget) for name in ranked[:MOST_LISTED]}
    fitting = len(within(plain.values(), budget.graph))
    if fitting < len(graph.nodes):
        return {name: plain[name] for name in ranked[:fitting]}
    linked = {name: plain[name] + _edges(node, budget) for name, node in graph.nodes.items()}
    fits = tokens_in("\n".join(linked.values())) <= budget.graph
    return linked if fits else {name: plain[name] for name in graph.nodes}


def _edges(node: Node, budget: Budget) -> str:
    edges = (f"{edge.kind or clipped(edge.description, budget.node // 10)} {edge.to}" for edge in node.edges)
    return f" [{'; '.join(edges)}]" if node.edges else ""


def spread(names: Sequence[str], budget: Budget) -> list[str]:
    """Evenly spaced, where there are more than one prompt may hold."""
    count = min(len(names), budget.pictures)
    return [names[index * len(names) // count] for index in range(count)]


def labelled(names: Iterable[str], photos: Photos) -> Parts:
    return [part for name in names for part in (f"\n{name}:", photos[name])]


def history(turns: Sequence[Turn], budget: Budget) -> str:
    """What stays of each turn once its photos have left. The oldest go first when it is too long."""
    lines = within(map(_told, reversed(turns)), budget.notes)
    return "".join(f"\n{line}" for line in reversed(lines))


def _told(turn: Turn) -> str:
    if turn.action is None:
        return f"Turn {turn.number} was refused. {turn.fault} {turn.note}".strip()
    disputes = [f"A verifier disputes this of {c.photo}: {c.claim}" for c in turn.checks if not c.ok]
    told = [f"Turn {turn.number}: {turn.action} {', '.join(turn.photos)}.", turn.note, *disputes]
    return " ".join(filter(None, told))
