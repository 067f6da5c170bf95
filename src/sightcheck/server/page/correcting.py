"""POST /v1/corrections."""

import os
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, FiniteFloat, Json, ValidationError, model_validator

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.pictures import read_header
from sightcheck.core.regions import Box
from sightcheck.data.corrections import FOLDER_VARIABLE, Correction, StorageError, store_correction
from sightcheck.server.decoding import decoding
from sightcheck.server.errors import body_fault
from sightcheck.server.schemas import VERIFY_FORM, VerifyRequest, documented
from sightcheck.server.service import Serving
from sightcheck.server.uploads import Asked, read_asked

MOST_BOXES, LIST_CHARACTERS = 32, 10_000
Corners = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Said(BaseModel):
    label: bool = Field(description="Whether the claim is really true")
    boxes: list[Corners] = Field(
        [], max_length=MOST_BOXES, fail_fast=True, description="[x0, y0, x1, y1] in upright pixels"
    )
    pictures: list[int] = Field(
        [], max_length=MOST_BOXES, fail_fast=True, description="With several, each box's picture, from 0"
    )
    model_version: str | None = Field(
        None, max_length=64, description="Of the answer; by default the current"
    )


class _Sent(Said):
    @model_validator(mode="before")
    @classmethod
    def _only_known(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """A misspelt `boxes` would store the correction without them, over an earlier one that has them."""
        known = [*VerifyRequest.model_fields, *Said.model_fields]
        for name in fields:
            if name not in known:
                raise InputError(f"{name[:60]}: no such field. A correction has {', '.join(known)}.")
        return fields


class _Lists(BaseModel):
    """A form gives these as JSON text."""

    boxes: Json[Any] = []
    pictures: Json[Any] = []


class Stored(BaseModel):
    id: str = Field(description="The id of the training sample that it becomes")


FAILURES = {
    413: "Too many bytes, pixels or pictures",
    422: "A picture, the claim, the label or a box is missing or not sound",
    429: "The queue is full; see Retry-After",
    507: "The corrections folder is full, or cannot be written",
}
FORM = {"allOf": [VERIFY_FORM, Said.model_json_schema()]}
JSON = {"allOf": [VerifyRequest.model_json_schema(), Said.model_json_schema()]}

router = APIRouter()


@router.post(
    "/v1/corrections",
    operation_id="correct",
    status_code=201,
    **documented(FAILURES, FORM, JSON),
)
async def correct(request: Request, serving: Serving) -> Stored:
    """Keep the right answer to one claim, for training. It replaces an earlier one of the same pictures."""
    # The request keeps its body and its form, so each can be read twice.
    body = (await request.body()).removeprefix(BOM_UTF8)
    asked = await read_asked(request, serving.limits)
    try:
        if form := await request.form():
            if repeated := [name for name in Said.model_fields if len(form.getlist(name)) > 1]:
                raise InputError(f"{repeated[0]}: given more than once. A list goes in one field, as JSON.")
            fields = dict(form)
            for name in _Lists.model_fields:  # parsing millions of numbers would hold up every request
                if len(str(fields.get(name))) > LIST_CHARACTERS:
                    raise HTTPException(413, f"{name}: a correction has at most {MOST_BOXES}.")
            said = _Sent.model_validate(fields | dict(_Lists.model_validate(fields)))
        else:
            said = await run_in_threadpool(_Sent.model_validate_json, body)
    except ValidationError as error:
        raise InputError(body_fault(error)) from None
    version = said.model_version or serving.model.served.version
    try:
        return Stored(id=(await decoding(_store, asked, said, version)).id)
    except StorageError as error:
        raise HTTPException(507, str(error)) from None


def _store(asked: Asked, said: Said, version: str) -> Correction:
    if len(asked.claims) != 1:
        raise InputError(f"A correction is of one claim, not {len(asked.claims)}.")
    sizes = [read_header(picture, thorough=True)[0] for picture in asked.pictures]
    places = said.pictures or [0] * len(said.boxes) * (len(sizes) == 1)
    if len(places) != len(said.boxes) or not all(place in range(len(sizes)) for place in places):
        raise InputError(f"pictures: give each box its picture's number, from 0 to {len(sizes) - 1}.")
    boxes = []
    for (x0, y0, x1, y1), place in zip(said.boxes, places, strict=True):
        width, height = sizes[place]
        if max(x1, y1) <= 1:
            raise InputError("boxes: these look like fractions. Give pixels, as /v1/verify does.")
        boxes.append(Box(x0 / width, y0 / height, x1 / width, y1 / height, place))
    folder = Path(os.environ.get(FOLDER_VARIABLE) or paths.CORRECTIONS)
    return store_correction(folder, asked.pictures, asked.claims[0], said.label, boxes, version)
