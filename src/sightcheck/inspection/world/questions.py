"""Questions about a structure. Each has an answer, and two or more photos that prove it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, zip_longest
from random import Random
from typing import TypeVar

from sightcheck.data.bridges.structure import DAMAGES, Defect, Element, Structure
from sightcheck.data.bridges.views import View
from sightcheck.inspection.world import wording
from sightcheck.inspection.world.wording import about, finding, state

T = TypeVar("T")
COUNTS = {"severity": 5, "presence": 4, "condition": 3, "search": 2, "comparison": 2, "group": 1, "layout": 1}
QUESTIONS = sum(COUNTS.values())


@dataclass(frozen=True, slots=True)
class Query:
    question: str
    answer: str
    references: list[str]
    rating: int | None = None


def ask_about(structure: Structure, views: Mapping[str, View], rng: Random) -> list[tuple[str, Query]]:
    """Each with its type. Types take turns, so that the first few questions are a fair sample."""
    asker = _Asker(structure, views, rng)
    by_type = [
        [(name, query) for query in islice(getattr(asker, name)(), count)] for name, count in COUNTS.items()
    ]
    return [typed for turn in zip_longest(*by_type) for typed in turn if typed]


@dataclass(frozen=True)
class _Asker:
    structure: Structure
    views: Mapping[str, View]
    rng: Random

    def severity(self) -> Iterator[Query]:
        for element, defect in self._defects():
            question = self._worded(wording.SEVERITY, element=element.name, **about(defect.damage))
            yield Query(
                question, f"{element.name} has {finding(defect)}.", self._showing([defect]), defect.rating
            )

    def presence(self) -> Iterator[Query]:
        """As many are answered no as yes."""
        lacking = [
            (element, damage)
            for element in self.structure.elements
            for damage in DAMAGES[element.kind]
            if all(defect.damage != damage for defect in element.defects)
        ]
        for (element, defect), (other, damage) in zip(self._defects(), self._mixed(lacking), strict=False):
            question = self._worded(wording.PRESENCE, element=element.name, **about(defect.damage))
            yes = Query(question, f"Yes. {element.name} has {finding(defect)}.", self._showing([defect]))
            question = self._worded(wording.PRESENCE, element=other.name, **about(damage))
            yield from self._mixed([yes, Query(question, f"No. {state(other)}", self._of(other))])

    def condition(self) -> Iterator[Query]:
        elements = self._mixed(self.structure.elements)
        sound = next(element for element in elements if not element.defects)
        damaged = [element for element in elements if element.defects]
        for element in self._mixed([sound, *damaged[: COUNTS["condition"] - 1]]):
            question = self._worded(wording.CONDITION, element=element.name)
            yield Query(question, state(element), self._of(element), element.rating)

    def search(self) -> Iterator[Query]:
        defects = self._defects()
        for kind, damage in dict.fromkeys((element.kind, defect.damage) for element, defect in defects):
            found = {
                one.name: defect for one, defect in defects if (one.kind, defect.damage) == (kind, damage)
            }
            answer = " ".join(f"{name} has {finding(found[name])}." for name in sorted(found))
            question = self._worded(wording.SEARCH, kind=kind, **about(damage))
            yield Query(question, answer, self._showing([*found.values()]))

    def comparison(self) -> Iterator[Query]:
        """Between damaged elements, and of one kind where there are such."""
        damaged = [element for element in self.structure.elements if element.defects]
        pairs = [pair for pair in combinations(damaged, 2) if abs(pair[0].rating - pair[1].rating) > 1]
        for pair in sorted(self._mixed(pairs), key=lambda pair: pair[0].kind != pair[1].kind):
            first, second = self._mixed(pair)
            worse, better = sorted(pair, key=lambda element: element.rating)
            question = self._worded(wording.COMPARISON, first=first.name, second=second.name)
            answer = f"{worse.name} is the worse. {state(worse)} {state(better)}"
            yield Query(question, answer, self._showing(first.defects + second.defects), worse.rating)

    def group(self) -> Iterator[Query]:
        for kind in dict.fromkeys(element.kind for element, _ in self._defects()):
            damaged = [one for one in self.structure.elements if one.kind == kind and one.defects]
            damaged.sort(key=lambda element: element.rating)
            if damaged[1:] and damaged[0].rating == damaged[1].rating:
                continue  # none is the worst
            answer = " ".join([f"{damaged[0].name} is the worst.", *map(state, damaged)])
            evidence = self._showing([defect for element in damaged for defect in element.defects])
            yield Query(self._worded(wording.GROUP, kind=kind), answer, evidence, damaged[0].rating)

    def layout(self) -> Iterator[Query]:
        overviews = [name for name, view in self.views.items() if not (view.element or view.surroundings)]
        yield Query(self._worded(wording.LAYOUT), f"It has {self.structure.spans} spans.", overviews)

    def _defects(self) -> list[tuple[Element, Defect]]:
        return self._mixed([(one, defect) for one in self.structure.elements for defect in one.defects])

    def _showing(self, defects: Sequence[Defect]) -> list[str]:
        return [name for name, view in self.views.items() if view.defect in defects]

    def _of(self, element: Element) -> list[str]:
        """The photos that can be placed on it: by its mark, or by a defect that a marked photo shows too."""
        return [
            name
            for name, view in self.views.items()
            if view.element == element and (view.marked or view.defect)
        ]

    def _mixed(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def _worded(self, patterns: Sequence[str], **blanks: str) -> str:
        return self.rng.choice(patterns).format(**blanks)
