"""Edges from the descriptions alone. No model is asked about a pair, so a new photo costs one description."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sightcheck.core.progress import track
from sightcheck.inspection.graph.description import Description
from sightcheck.inspection.graph.nodes import Edge, Kind
from sightcheck.models.embedding import Vectors, embed

ALIKE = 0.6  # the cosine from which two phrases are taken to name the same thing
NEXT_TO = 2  # edges of that kind from each photo
MOST_NEIGHBOURS = 12  # a photo that has so many is given no more, unless another needs it to be reached
Scores = NDArray[np.floating]
Proposal = tuple[Kind, str, NDArray[np.bool_]]  # an edge's kind and detail, and the photos that fit it


class _Phrases:
    """One phrase a photo, some empty. Each distinct one is compared once, so equal ones tie exactly."""

    def __init__(self, texts: list[str], kept_in: Path) -> None:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        self._rows = np.array([distinct[text] for text in texts])
        self._vectors = embed(list(distinct), kept_in) * np.array([[bool(text)] for text in distinct])

    def __getitem__(self, index: int) -> Vectors:
        return self._vectors[self._rows[index]]  # type: ignore[no-any-return]

    def likeness(self, vector: Vectors) -> Scores:
        return (self._vectors @ vector)[self._rows]


class _Linker:
    def __init__(self, descriptions: list[Description], cache: Path) -> None:
        self._descriptions = descriptions
        self._whole, self._subjects, self._damage, self._wholes, self._loads = (
            _Phrases([getattr(one, part) for one in descriptions], cache / f"{part}.safetensors")
            for part in ("text", "subject", "damage", "part_of", "supports")
        )
        self._close = np.array([one.close_up for one in descriptions])
        # An embedding hardly tells "Pier 2" from "Pier 3", so marks are compared as they are written.
        marks = [re.sub(r"[\W_]", "", one.marks).casefold() for one in descriptions]
        self._marks = np.unique(["", *marks], return_inverse=True)[1][1:]  # 0 is no mark
        self._order = np.arange(len(descriptions))
        self._degrees = np.zeros(len(descriptions), int)
        self._islands = self._order.copy()  # photos that can reach each other share a number
        self._neighbours = [[index] for index in range(len(descriptions))]
        self.edges: list[list[tuple[int, str]]] = [[] for _ in descriptions]

    def relate(self, index: int) -> None:
        self._connect(index, self._relations(index))

    def add_nearest(self, index: int) -> None:
        self._connect(index, [("next to", "described alike", self._order >= 0)] * NEXT_TO)

    def join_islands(self) -> None:
        for index in range(len(self._order)):
            if (elsewhere := self._islands != self._islands[index]).any():
                free = elsewhere & (self._degrees < MOST_NEIGHBOURS)
                other = self._best(index, self._likeness(index), free if free.any() else elsewhere)
                self._add(index, other, "next to", "the most alike in another group")

    def _connect(self, index: int, proposals: Iterable[Proposal]) -> None:
        likeness = self._likeness(index)
        for kind, detail, fitting in proposals:
            free = fitting & (self._degrees < MOST_NEIGHBOURS)
            free[self._neighbours[index]] = False
            if free.any() and self._degrees[index] < MOST_NEIGHBOURS:
                self._add(index, self._best(index, likeness, free), kind, detail)

    def _relations(self, index: int) -> Iterator[Proposal]:
        own, mark = self._descriptions[index], self._marks[index]
        same_subject = self._subjects.likeness(self._subjects[index]) >= ALIKE
        if mark:
            same_subject = (self._marks == mark) | (same_subject & (self._marks == 0))
        if own.close_up:
            yield "detail of", "a closer view", same_subject & ~self._close
        yield "supports", own.supports, ~same_subject & (self._subjects.likeness(self._loads[index]) >= ALIKE)
        yield "part of", own.part_of, ~same_subject & (self._subjects.likeness(self._wholes[index]) >= ALIKE)
        yield "similar condition", own.damage, self._damage.likeness(self._damage[index]) >= ALIKE

    def _likeness(self, index: int) -> Scores:
        same_mark = (self._marks == self._marks[index]) & (self._marks != 0)
        return self._whole.likeness(self._whole[index]) + same_mark

    def _best(self, index: int, likeness: Scores, allowed: NDArray[np.bool_]) -> int:
        """Of equals, the next one round the circle, so photos described alike form a ring, not a star."""
        scores = np.roll(np.where(allowed, likeness, -np.inf), -index)
        return int((scores.argmax() + index) % len(scores))

    def _add(self, index: int, other: int, kind: Kind, detail: str) -> None:
        self.edges[index].append((other, f"{kind}: {detail}"))
        self._neighbours[index].append(other)
        self._neighbours[other].append(index)
        self._degrees[[index, other]] += 1
        self._islands[self._islands == self._islands[other]] = self._islands[index]


def link(descriptions: Mapping[str, Description], cache: Path) -> dict[str, tuple[Edge, ...]]:
    """Each photo's edges. They join all the photos, and their order settles ties."""
    names, linker = list(descriptions), _Linker(list(descriptions.values()), cache)
    # Two photos share at most one edge, so "next to", which says the least, comes last.
    for step in (linker.relate, linker.add_nearest):
        for index in track(range(len(names)), "Linking photos"):
            step(index)
    linker.join_islands()
    return {
        name: tuple(Edge(names[other], why) for other, why in edges)
        for name, edges in zip(names, linker.edges, strict=True)
    }
