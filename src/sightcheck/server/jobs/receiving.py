"""A form too large for memory: its files go straight into a job's folder."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

MAX_FIELDS, MAX_TEXT_BYTES = 2_000, 4_000_000


@dataclass(frozen=True)
class Received:
    field: str
    name: str  # as the client gave it, so not safe in a path
    path: Path


@dataclass
class Form:
    files: list[Received] = field(default_factory=list)
    texts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


async def receive_form(request: Request, folder: Path, max_files: int) -> Form:
    """Starlette's own parser would hold a megabyte and an open file for each upload."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data" or b"boundary" not in options:
        raise HTTPException(415, "Send multipart/form-data (curl's -F).")
    parts = _Parts(folder, max_files)
    try:
        parser = MultipartParser(
            options[b"boundary"],
            {
                "on_header_field": lambda data, start, end: parts.header[0].extend(data[start:end]),
                "on_header_value": lambda data, start, end: parts.header[1].extend(data[start:end]),
                "on_header_end": parts.end_header,
                "on_headers_finished": parts.begin,
                "on_part_data": lambda data, start, end: parts.write(data[start:end]),
                "on_part_end": parts.end,
                "on_end": parts.finish,
            },
        )
        async for chunk in request.stream():
            await run_in_threadpool(parser.write, chunk)
    except FormParserError:
        raise HTTPException(400, "The form is malformed.") from None
    finally:
        parts.close()
    if not parts.finished:
        raise HTTPException(400, "The form is cut off.")
    return parts.form


class _Parts:
    def __init__(self, folder: Path, max_files: int) -> None:
        self.form, self.header, self.finished = Form(), (bytearray(), bytearray()), False
        self._folder, self._max_files = folder, max_files
        self._options: dict[bytes, bytes] = {}
        self._file: BinaryIO | None = None
        self._text, self._text_bytes, self._fields = bytearray(), 0, 0

    def end_header(self) -> None:
        name, value = self.header
        if name.lower() == b"content-disposition":
            self._options = parse_options_header(bytes(value))[1]
        self.header = bytearray(), bytearray()

    def begin(self) -> None:
        if b"filename" not in self._options:
            self._fields += 1
            if self._fields > MAX_FIELDS:
                raise HTTPException(413, f"The form has over {MAX_FIELDS:,} fields.")
            return
        if (count := len(self.form.files)) == self._max_files:
            raise HTTPException(413, f"The request has over {self._max_files:,} files (--max-photos).")
        self._folder.mkdir(exist_ok=True)
        self.form.files.append(
            Received(self._told(b"name"), self._told(b"filename"), self._folder / str(count))
        )
        self._file = self.form.files[-1].path.open("wb")

    def write(self, data: bytes) -> None:
        if self._file:
            self._file.write(data)
            return
        self._text_bytes += len(data)
        if self._text_bytes > MAX_TEXT_BYTES:
            raise HTTPException(413, f"The form has over {MAX_TEXT_BYTES:,} bytes of text.")
        self._text += data

    def end(self) -> None:
        if not self._file:
            try:
                self.form.texts[self._told(b"name")].append(self._text.decode())
            except UnicodeDecodeError:
                raise HTTPException(422, f"{self._told(b'name')[:60]}: not UTF-8 text.") from None
        self.close()
        self._options, self._text = {}, bytearray()

    def finish(self) -> None:
        self.finished = True

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _told(self, option: bytes) -> str:
        return self._options.get(option, b"").decode(errors="replace")
