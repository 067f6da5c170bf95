"""What a build made, and what it left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sightcheck.core.reading.text import Problem
from sightcheck.core.samples import Sample, Split

FORMAT_KEY, FORMAT_VERSION = "sightcheck.build", 1
PROBLEMS_PRINTED = 10


@dataclass(frozen=True, slots=True)
class SplitCounts:
    samples: int
    pictures: int
    groups: int
    false_without_box: int
    kinds: dict[str, int]
    sources: dict[str, int]

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "SplitCounts":
        return cls(
            samples=len(samples),
            pictures=len({picture for sample in samples for picture in sample.images}),
            groups=len({sample.group for sample in samples}),
            false_without_box=sum(not sample.label and not sample.boxes for sample in samples),
            kinds=dict(sorted(Counter(sample.kind for sample in samples).items())),
            sources=dict(sorted(Counter(sample.source for sample in samples).items())),
        )


@dataclass(frozen=True, slots=True)
class BuildSummary:
    splits: Mapping[Split, SplitCounts]
    set_aside: Sequence[Problem]
    dropped_for_balance: int
    not_made: Sequence[str]
    photo_folders: frozenset[Path]  # where the users' pictures lie, for whoever watches them for changes

    def as_json(self) -> dict[str, Any]:
        return {
            FORMAT_KEY: FORMAT_VERSION,
            "splits": {split: asdict(counts) for split, counts in self.splits.items()},
            "set_aside": [asdict(problem) for problem in self.set_aside],
            "dropped_for_balance": self.dropped_for_balance,
            "not_made": list(self.not_made),
        }

    def __str__(self) -> str:
        lines = [*self._table(), *self.not_made]
        if self.dropped_for_balance:
            lines.append(f"Rows dropped to balance true and false: {self.dropped_for_balance:,}.")
        if self.set_aside:
            lines += ["Set aside (summary.json lists all):", list_problems(self.set_aside)]
        return "\n".join(lines)

    def _table(self) -> list[str]:
        splits = list(self.splits.values())
        rows = [
            (name, [getattr(counts, name) for counts in splits]) for name in ("groups", "pictures", "samples")
        ]
        kinds = sum((Counter(counts.kinds) for counts in splits), Counter[str]())
        rows += [
            (f"  {kind}", [counts.kinds.get(kind, 0) for counts in splits])
            for kind, _ in kinds.most_common(20)
        ]
        width = max(len(name) for name, _ in rows)
        heading = " " * width + "".join(f"{split:>9}" for split in self.splits)
        return [
            heading,
            *(name.ljust(width) + "".join(f"{n:>9,}" for n in numbers) for name, numbers in rows),
        ]


def list_problems(problems: Sequence[Problem]) -> str:
    lines = [f"  {problem}" for problem in problems[:PROBLEMS_PRINTED]]
    if len(problems) > PROBLEMS_PRINTED:
        lines.append(f"  and {len(problems) - PROBLEMS_PRINTED:,} more")
    return "\n".join(lines)
