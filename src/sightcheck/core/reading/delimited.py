"""A CSV file as spreadsheets save it: any separator, titles above the header, empty rows."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, Problem, read_text

MAX_TITLE_LINES = 50
NO_SEPARATOR = "\x1f"  # in a single column, a comma is text
Rows = Iterator[tuple[str, dict[str, Any]] | Problem]  # each row with its place, under the file's own names

csv.field_size_limit(MAX_SMALL_FILE_BYTES)  # one cell may hold all of a photo's polygons


class Table(NamedTuple):
    place: str  # of the header
    header: list[str]
    rows: Rows


def read_delimited(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The header is the first line that `is_header` accepts, and it shows the separator too."""
    lines, found = io.StringIO(read_text(path)), []
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            if is_header(header := [cell.strip() for cell in cells]):
                found.append((number, delimiter if len(header) > 1 else NO_SEPARATOR, header))
    if not found:
        return None
    # A single name may be only the title above a wider header.
    number, delimiter, header = next((one for one in found if sum(map(bool, one[2])) > 1), found[0])
    lines.seek(0)
    rows = _rows(path, islice(lines, number, None), number, delimiter, header)
    return Table(f"{path}, line {number}", header, rows)


def _rows(path: Path, lines: Iterator[str], header_line: int, delimiter: str, header: list[str]) -> Rows:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        place = f"{path}, line {header_line + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # An open quote swallows the rows after it, so none of them can be trusted.
            raise InputError(f'{place}: {error}. Close each quote, and write a " inside one as "".') from None
        if any(cells[len(header) :]):
            cause = (
                f"{len(cells)} cells under {len(header)} columns. Put quotes round a cell with {delimiter!r}."
            )
            yield Problem(place, cause)
        elif any(cells) and cells != header:
            yield place, dict(zip(header, cells, strict=False))
