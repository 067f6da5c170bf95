"""The questions of BridgeEQA, or of any data set in its layout."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief, words
from sightcheck.evaluation.benchmarks.inspection_answers import Answer, read_answer
from sightcheck.evaluation.benchmarks.inspection_bridge import PAIRS, Bridge
from sightcheck.evaluation.benchmarks.prediction_files import Placed, parse_rows, plain_keys
from sightcheck.inspection.scales import Scale

SPLITS = ("test", "train")
TYPE = "question_type"
# The paper's four types. Its release does not say which question has which, so the first match decides.
TYPE_WORDS = {
    "comparison": r"compar|contrast|differ|versus|vs\b|worse|worst|better|more severe|most severe",
    "relational": r"relat|interact|affect|contribut|caus|impact|influenc|result(s|ing|ed)? (in|from)|led to",
    "aggregation": r"overall|across|all\b|consider|synthes|summar|combin|collective|how many|various",
    "spatial": r"where|locat|which (side|end|span)|distribut|north|south|east|west|upstream|downstream",
}


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    bridge: Bridge
    question: str
    truth: Answer
    given_type: str | None = None

    @property
    def type(self) -> str:
        found = (name for name, said in TYPE_WORDS.items() if re.search(rf"(?i)\b({said})", self.question))
        return self.given_type or next(found, "other")


def read_cases(path: Path, split: str | None = None) -> list[Case]:
    """`path` is the data set's folder, the folder above it, a split's database, or one bridge."""
    path = path.expanduser()
    if not path.exists():
        raise InputError(
            f"{path}: no such file or folder. Name BridgeEQA's unzipped folder, "
            "or one that `sightcheck data inspections` wrote."
        )
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path}: unzip it, and name the folder.")
    if path.is_file() and path.suffix.lower() != ".json":
        if split not in (None, path.stem):
            raise InputError(f"--split {split}: {path} is a split already. Leave it out.")
        return _from_database(path)
    if path.is_file():
        return _of_one_bridge(path.absolute(), split)
    if (path / PAIRS).is_file():
        return _of_one_bridge(path.resolve() / PAIRS, split)
    database = f"{split or SPLITS[0]}.db"
    if (path / database).is_file():
        return _from_database(path / database)
    if len(below := sorted(path.glob(f"*/{database}"))) == 1:
        return _from_database(below[0])
    # Without this test, a missing split would be replaced by every bridge, the training ones too.
    if not split and not any(path.glob("*.db")) and (files := sorted(path.glob(f"*/{PAIRS}"))):
        return _checked([case for file in files for case in _from_pairs(file, f"{file.parent.name}/")], path)
    raise InputError(
        f"{path}: no {database} here. Name the folder that has it, a .db file, or a bridge's folder."
    )


def require_on_scale(cases: Sequence[Case], scale: Scale, data: str) -> None:
    for case in cases:
        try:
            scale.parse(case.truth.rating)
        except InputError as error:
            raise InputError(f"{data}, question {case.id}: {error} Name its scale with --scale.") from None


def _of_one_bridge(file: Path, split: str | None) -> list[Case]:
    """Its questions keep the ids that they have in a split, so that predictions fit both."""
    for name in [split] if split else SPLITS:
        if (database := file.parents[1] / f"{name}.db").is_file() and file.name == PAIRS:
            own = [case for case in _from_database(database) if case.bridge.name == file.parent.name]
            if own:
                return own
    if split:
        raise InputError(f"--split {split}: no {split}.db beside {file.parent} names that bridge.")
    return _checked(_from_pairs(file), file)


def _from_pairs(file: Path, prefix: str = "") -> list[Case]:
    bridge, rows = Bridge(file.parent), parse_rows(read_text(file), file, "questions")
    return [_case(f"{prefix}{at}", bridge, row) for at, row in enumerate(rows, start=1)]


def _from_database(file: Path) -> list[Case]:
    bridges: dict[str, Bridge] = {}
    cases = []
    for place, row in _database_rows(file):
        name = words(row["bridge"], f"{place}: bridge")
        if Path(name).name != name or name == "..":
            raise InputError(f"{place}: bridge is {brief(name)}, which is not the name of a folder.")
        bridge = bridges.setdefault(name, Bridge(file.parent / name))
        cases.append(_case(words(row["id"], f"{place}: id"), bridge, (place, row)))
    return _checked(cases, file)


def _database_rows(file: Path) -> list[Placed]:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as database:
            listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
            tables = [name for (name,) in database.execute(listed)]
            if file.stem not in tables and len(tables) != 1:
                raise InputError(f"{file}: no table {file.stem}. It has {', '.join(tables) or 'none'}.")
            table = (file.stem if file.stem in tables else tables[0]).replace('"', '""')
            found = database.execute(f'SELECT * FROM "{table}"')
            columns = [column[0].casefold() for column in found.description]
            needed = ("id", "bridge", "question", "answer", "reference_images", "condition_rating")
            if missing := [name for name in needed if name not in columns]:
                raise InputError(f"{file}: no column {', '.join(missing)}. It has {', '.join(columns)}.")
            rows = [dict(zip(columns, row, strict=True)) for row in found]
    except sqlite3.Error as error:
        raise InputError(f"{file}: not an SQLite database, or damaged ({error}).") from None
    return [(f"{file}, question {row['id']}", row) for row in rows]


def _case(id: str, bridge: Bridge, placed: Placed) -> Case:
    place, row = placed[0], plain_keys(placed[1])
    kind = words(row[TYPE], f"{place}: {TYPE}") if row.get(TYPE) else None
    question = words(row.get("question"), f"{place}: question")
    return Case(id, bridge, question, read_answer(row, bridge, place), kind)


def _checked(cases: list[Case], source: Path) -> list[Case]:
    if not cases:
        raise InputError(f"{source}: there are no questions.")
    seen = set()
    for case in cases:
        if case.id in seen:
            raise InputError(f"{source}: two questions have the id {case.id}.")
        seen.add(case.id)
    return cases
