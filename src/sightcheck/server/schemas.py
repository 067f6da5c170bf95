"""The bodies of requests and answers, as /openapi.json shows them."""

import base64
import re
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends
from fastapi.security import HTTPBearer
from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from sightcheck.core.samples import MAX_CLAIM_CHARACTERS, MAX_PICTURES


def _decoded(text: Any) -> bytes:
    try:
        # `base64` on a command line wraps its lines, and a browser gives a data: address.
        return base64.b64decode("".join(re.sub(r"^data:[^,]*;base64,", "", text).split()), validate=True)
    except (TypeError, ValueError):
        raise ValueError("not base64. Send the file's content: the service opens no URL or path") from None


Encoded = Annotated[
    bytes, BeforeValidator(_decoded), WithJsonSchema({"type": "string", "contentEncoding": "base64"})
]


class VerifyRequest(BaseModel):
    """Give `image` or `images`, and `claim` or `claims`. A picture is its file in base64."""

    image: Encoded | None = None
    images: list[Encoded] | None = Field(None, max_length=MAX_PICTURES, description="Judged together")
    claim: str | None = None
    claims: list[str] | None = Field(None, fail_fast=True, description="Each gets its own verdict")


VERIFY_FORM = {
    "type": "object",
    "required": ["image", "claim"],
    "properties": {
        "image": {"type": "array", "items": {"type": "string", "format": "binary"}, "maxItems": MAX_PICTURES},
        "claim": {"type": "array", "items": {"type": "string", "maxLength": MAX_CLAIM_CHARACTERS}},
    },
}


class Verdict(BaseModel):
    ok: bool = Field(description="Whether the claim is true")
    confidence: float = Field(description="The chance that the verdict given is right")
    boxes: list[list[int]] = Field(description="The error: [x0, y0, x1, y1] in pixels of the upright picture")
    points: list[list[int]] = Field([], description="From a verifier trained on points")
    lines: list[list[int]] = Field([], description="From a verifier trained on lines")
    pictures: list[int] = Field([], description="With several pictures, the one that each region lies in")
    explanation: str = Field("", description="From a verifier trained to give text")
    notice: str = Field("", description="Why the verdict is not the trained verifier's own")


class Versioned(BaseModel):
    model_version: str = Field(description="A version in the registry, or local-HASH for a folder")


class OneVerdict(Versioned, Verdict):
    """The answer to one `claim`."""


class ClaimVerdict(Verdict):
    claim: str


class SeveralVerdicts(Versioned):
    """The answer to `claims`, or to a repeated `claim`."""

    ok: bool = Field(description="Whether all are true")
    verdicts: list[ClaimVerdict]


class Readiness(BaseModel):
    model_version: str | None = Field(description="As in a verdict; null when only navigation is served")
    ready: bool = Field(description="False while vLLM does not answer for this model")
    failed_version: str | None = Field(description="The version that the alias names, if it failed to load")
    registry_reachable: bool | None = Field(description="Null when the model is pinned")


class Failure(BaseModel):
    detail: str


def documented(failures: Mapping[int, str], form: object = None, json: object = None) -> dict[str, Any]:
    """Options of a route that needs the token. One that reads its own body gives the body's schemas."""
    failures = {401: "The token is missing or wrong", **failures}
    schemas = {"multipart/form-data": form, "application/json": json}
    content = {kind: {"schema": schema} for kind, schema in schemas.items() if schema}
    return {
        "responses": {status: {"model": Failure, "description": text} for status, text in failures.items()},
        "dependencies": [Depends(HTTPBearer(auto_error=False))],  # for the schema; access.py checks the token
        "openapi_extra": {"requestBody": {"required": True, "content": content}} if content else None,
    }


def inlined_schema(shape: type[BaseModel]) -> Any:
    """Inside /openapi.json, a nested model's reference to `#/$defs` would lead nowhere."""
    schema = shape.model_json_schema()
    models = schema.pop("$defs")

    def inlined(part: Any) -> Any:
        if not isinstance(part, dict):
            return list(map(inlined, part)) if isinstance(part, list) else part
        named = models[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
        return {key: inlined(value) for key, value in (named | part).items() if key != "$ref"}

    return inlined(schema)
