"""Read pictures and claims from a request, and refuse what is past the limits before decoding it."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartParser

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Upload, read_header
from sightcheck.core.samples import MAX_CLAIM_CHARACTERS, MAX_PICTURES
from sightcheck.server.errors import body_fault
from sightcheck.server.limits import Limits
from sightcheck.server.schemas import VerifyRequest

LONGEST_SIDE = 65_535  # JPEG's own limit. Scaling a far longer strip takes gigabytes, however thin it is.
SPARE_VALUES = 4000  # of a JSON body, beside its claims. A robot's 100 detections take 1,000.
Body = TypeVar("Body", bound=BaseModel)
# A form's files stay in memory, where they go anyway. So no verdict needs room on a disk.
MultiPartParser.spool_max_size = 0


@dataclass(frozen=True)
class Asked:
    pictures: list[Upload]
    claims: list[str]
    as_list: bool  # whether the answer is a list of verdicts


async def read_asked(request: Request, limits: Limits) -> Asked:
    if is_form(request):
        asked = await _from_form(request, limits)
    else:
        asked = _from_json(await read_json_body(request, VerifyRequest, limits))
    await run_in_threadpool(_admit, asked, limits)
    return asked


def is_form(request: Request) -> bool:
    """Or else it is JSON."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind not in ("multipart/form-data", "application/json"):
        raise HTTPException(415, "Send multipart/form-data (curl's -F), or application/json.")
    return kind == "multipart/form-data"


async def read_json_body(request: Request, shape: type[Body], limits: Limits) -> Body:
    # Not `request.body()`, which would keep the text in memory while the request waits.
    body = b"".join([chunk async for chunk in request.stream()])
    return await run_in_threadpool(_parsed, body, shape, limits)


async def read_file(name: str, value: UploadFile | str) -> bytes:
    if isinstance(value, str):
        raise not_a_file(name)
    return await value.read()


def not_a_file(name: str) -> InputError:
    return InputError(
        f"{name}: not a file. Upload one (curl -F {name}=@FILE): the service opens no URL or path."
    )


def one_text(value: str, name: str) -> str:
    """A form's field, which curl may have read from a file that Notepad saved."""
    if re.match(r'\s*\[\s*"', text := value.removeprefix("\ufeff")):  # it would be taken for one sentence
        raise InputError(f"{name}: a JSON list. In a form, repeat `{name}` for each {name}.")
    return text


def admit_pictures(pictures: Sequence[Upload], limits: Limits) -> None:
    if not pictures:
        raise InputError("image: the request has no picture.")
    if len(pictures) > MAX_PICTURES:
        raise HTTPException(413, f"The request has over {MAX_PICTURES} pictures.")
    sizes = [size for size, _ in map(read_header, pictures)]
    if max(map(max, sizes)) > LONGEST_SIDE:
        raise HTTPException(413, f"A picture has a side of over {LONGEST_SIDE:,} pixels.")
    if (pixels := sum(width * height for width, height in sizes)) > limits.pixels:
        raise HTTPException(
            413, f"The pictures have {pixels:,} pixels; the limit is {limits.pixels:,} (--max-pixels)."
        )


def _admit(asked: Asked, limits: Limits) -> None:
    if not asked.claims:
        raise InputError("claim: the request has no claim.")
    if len(asked.claims) > limits.claims:
        raise HTTPException(
            413, f"The request has {len(asked.claims):,} claims; the limit is {limits.claims} (--max-claims)."
        )
    if (longest := max(map(len, asked.claims))) > MAX_CLAIM_CHARACTERS:
        raise HTTPException(
            413, f"A claim has {longest:,} characters; the limit is {MAX_CLAIM_CHARACTERS:,}."
        )
    admit_pictures(asked.pictures, limits)


async def _from_form(request: Request, limits: Limits) -> Asked:
    contents, claims = [], []
    # Room past the limit, so that our message names it. The body's bytes are limited already.
    async with request.form(max_fields=1000 + limits.claims, max_part_size=limits.bytes) as form:
        for name, value in form.multi_items():
            if name in ("image", "images"):
                contents.append(await read_file(name, value))
            elif name in ("claim", "claims"):
                if not isinstance(value, str):
                    raise InputError(f"{name}: a file. Send the claim as text.")
                claims.append(one_text(value, "claim"))
        return Asked(_named(contents), claims, len(claims) > 1 or "claims" in form)


def _parsed(body: bytes, shape: type[Body], limits: Limits) -> Body:
    if _has_more_values(body, most := limits.claims + SPARE_VALUES):
        raise HTTPException(413, f"The JSON has over {most:,} values.")
    try:
        return shape.model_validate_json(body.removeprefix(BOM_UTF8))
    except ValidationError as error:
        status = 413 if error.errors()[0]["type"] == "too_long" else 422
        raise HTTPException(status, body_fault(error)) from None


def _has_more_values(body: bytes, most: int) -> bool:
    """By the commas outside strings, since a million wrong values take a gigabyte and seconds to refuse."""
    if body.count(b",") <= most:
        return False
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 4 * most)
    return sum(piece.count(b",") for piece in pieces[::2]) > most


def _from_json(given: VerifyRequest) -> Asked:
    for one, many in (("image", "images"), ("claim", "claims")):
        if getattr(given, one) is not None and getattr(given, many) is not None:
            raise InputError(f"Give `{one}` or `{many}`, not both.")
    contents = given.images or ([] if given.image is None else [given.image])
    claims = given.claims or ([] if given.claim is None else [given.claim])
    return Asked(_named(contents), claims, given.claims is not None)


def _named(contents: Sequence[bytes]) -> list[Upload]:
    return [Upload(f"Picture {number}", content) for number, content in enumerate(contents, start=1)]
