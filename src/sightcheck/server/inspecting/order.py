"""What a request may ask of an inspection."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import category

from fastapi import HTTPException

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import SUFFIXES, Upload
from sightcheck.inspection.inspector import check_request
from sightcheck.inspection.trace import DEFAULT_METHOD, METHODS
from sightcheck.server.jobs.receiving import Form, Received
from sightcheck.server.limits import Limits
from sightcheck.server.uploads import admit_pictures, not_a_file, one_text

PHOTO_BYTES, NAME_BYTES = 100_000_000, 200
FILE_FIELDS, QUESTION_FIELDS = ("photo", "photos"), ("question", "questions")
ORDER_FORM = {
    "type": "object",
    "required": ["photo", "question"],
    "properties": {
        "photo": {
            "type": "array",
            "items": {"type": "string", "format": "binary"},
            "description": "Photos, or one PDF report",
        },
        "question": {"type": "array", "items": {"type": "string"}},
        "method": {"type": "string", "enum": list(METHODS), "default": DEFAULT_METHOD},
    },
}


@dataclass(frozen=True)
class Order:
    source: Path  # a folder of photos, or a PDF
    questions: list[str]
    method: str


def admit_order(form: Form, folder: Path, limits: Limits) -> Order:
    """It gives the files in `folder` their names."""
    for name in FILE_FIELDS & form.texts.keys():
        raise not_a_file(name)
    texts, files = form.texts.keys() - {*QUESTION_FIELDS, "method"}, {one.field for one in form.files}
    for name in sorted(texts | files.difference(FILE_FIELDS)):
        raise InputError(
            f"{name[:60]}: not expected here. Send `photo` as files, `question` and `method` as text."
        )
    method, *others = form.texts["method"] or [DEFAULT_METHOD]
    if others:
        raise InputError("method: given more than once.")
    questions = _questions(form, method, limits)
    return Order(_source(form.files, folder, limits), questions, method)


def _questions(form: Form, method: str, limits: Limits) -> list[str]:
    texts = (one_text(text, "question").strip() for name in QUESTION_FIELDS for text in form.texts[name])
    questions = list(dict.fromkeys(texts))
    if not questions:
        raise InputError("question: the request has no question.")
    if len(questions) > limits.questions:
        detail = f"The request has over {limits.questions} questions (--max-questions)."
        raise HTTPException(413, detail)
    for question in questions:
        check_request(question, method)
    return questions


def _source(files: list[Received], folder: Path, limits: Limits) -> Path:
    if not files:
        raise InputError("photo: the request has no photo or PDF.")
    photos, taken = folder / "upload", set[str]()
    photos.mkdir()
    for file in files:
        name = _free_name(file.name, taken)
        if name.lower().endswith(".pdf"):
            if len(files) > 1:
                raise InputError(f"{name}: send a PDF alone, or only photos.")
            return file.path.rename(folder / name)
        if PurePosixPath(name).suffix.lower() not in SUFFIXES:
            raise InputError(f"{name}: the name must end in .pdf, {', '.join(sorted(SUFFIXES))}.")
        if file.path.stat().st_size > PHOTO_BYTES:
            raise HTTPException(413, f"{name} has over {PHOTO_BYTES:,} bytes.")
        # As an Upload, since a stranger's bytes must reach only a few decoders.
        admit_pictures([Upload(name, file.path.read_bytes())], limits)
        file.path.rename(photos / name)
    return photos


def _free_name(given: str, taken: set[str]) -> str:
    """Citations give the client's own names. Two cameras may both have made an IMG_0001.JPG."""
    last = re.split(r"[/\\]", given)[-1]
    plain = "".join(one for one in last if one.isprintable() or category(one) == "Zs").lstrip(". ")
    if not plain or len(plain.encode()) > NAME_BYTES:
        raise InputError(f"photo: each file needs a name, of at most {NAME_BYTES} bytes.")
    name, copy = PurePosixPath(plain), 1
    while plain.casefold() in taken:
        copy += 1
        plain = f"{name.stem} ({copy}){name.suffix}"
    taken.add(plain.casefold())
    return plain
