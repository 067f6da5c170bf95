"""A file of questions: lines of text, a table, or JSON."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sightcheck.core.errors import InputError
from sightcheck.core.reading.delimited import read_delimited
from sightcheck.core.reading.json_text import json_entries
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, Problem, Unusable, read_text
from sightcheck.core.reading.values import words

MAX_QUESTIONS = 10_000
QUESTION_NAMES = ("question", "questions", "questiontext", "query", "prompt")
ID_NAMES = ("id", "questionid", "qid")
DOCUMENTS = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".pages", ".rtf", ".pdf")
LIST_MARK = re.compile(r"^(?:\d{1,4}[.)]|[-*•])\s+")
Entries = Iterable[tuple[str, Any] | Problem]


class Asked(NamedTuple):
    text: str
    id: str | None = None
    place: str = ""


def read_questions(path: Path) -> list[Asked]:
    if (suffix := path.suffix.lower()) in DOCUMENTS:
        raise InputError(f"{path}: save it as CSV, or as plain text with one question a line.")
    text = read_text(path, MAX_SMALL_FILE_BYTES)
    if suffix in (".csv", ".tsv"):
        entries = _table(path)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        entries = json_entries(path, text, _names_questions)
    else:
        entries = _lines(path, text)
    if not (asked := [_asked(entry) for entry in islice(entries, MAX_QUESTIONS + 1)]):
        raise InputError(f"{path}: there is no question in it.")
    if len(asked) > MAX_QUESTIONS:
        raise InputError(f"{path}: more than the limit of {MAX_QUESTIONS:,} questions. Split the file.")
    return asked


def _table(path: Path) -> Entries:
    if not (table := read_delimited(path, _names_questions)):
        raise InputError(f"{path}: no column is called question. Put a header above the questions.")
    _column(table.header, QUESTION_NAMES, table.place)
    return table.rows


def _lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip()
        if re.search(r"\w", line) and not line.startswith("#") and not _names_questions([line]):
            yield f"{path}, line {number}", LIST_MARK.sub("", line)


def _asked(entry: tuple[str, Any] | Problem) -> Asked:
    if isinstance(problem := entry if isinstance(entry, Problem) else entry[1], Problem):
        raise InputError(str(problem))
    assert not isinstance(entry, Problem)
    place, row = entry
    row = row if isinstance(row, dict) else {"question": row}
    text, id = (row.get(_column(row, names, place)) for names in (QUESTION_NAMES, ID_NAMES))
    try:
        if text is not None and not isinstance(text, str):
            raise Unusable("the question is not text.")
        return Asked(words(text, "the question"), None if id in (None, "") else words(id, "the id"), place)
    except Unusable as error:
        raise InputError(f"{place}: {error}") from None


def _column(header: Iterable[str], names: tuple[str, ...], place: str) -> str | None:
    for name in names:
        found = [column for column in header if _plain(column) == name]
        if len(found) > 1:
            raise InputError(f"{place}: two columns are called {found[0]}. Rename one.")
        if found:
            return found[0]
    return None


def _names_questions(header: Iterable[str]) -> bool:
    if isinstance(header, dict):  # {"questions": [...]} holds entries, and is none
        header = [key for key, value in header.items() if not isinstance(value, list)]
    return any(_plain(column) in QUESTION_NAMES for column in header)


def _plain(column: str) -> str:
    """Case and punctuation do not count. A separator does: the line was split at another."""
    return re.sub(r"[^\w,;\t|]|_", "", column).casefold()
