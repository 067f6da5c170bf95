"""Tell an endpoint's answer from its failure, which the status alone does not."""

import json
import math
from typing import Any

from pydantic import BaseModel, Field

from sightcheck.core.safe_text import encodable
from sightcheck.models.conversation import Completion
from sightcheck.models.yes_no import LEAST_MASS

# The server gave up, so any text is a fragment.
BROKEN_OFF = ("error", "abort", "content_filter")
# Where other models give an empty reply that was cut off, OpenAI's reasoning models give this as a 400.
LIMIT_REACHED = b"max_tokens or model output limit was reached"


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    error: Any = None


class _Details(BaseModel):
    image_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens_details: _Details | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    error: Any = None


def read_reply(status: int, data: bytes) -> Completion | None:
    """None unless the body holds the model's answer."""
    if status != 200:
        return Completion("", True, 0, 0) if status == 400 and LIMIT_REACHED in data else None
    try:
        # Not pydantic's parser, which refuses half an emoji at the end of a reply that was cut off.
        reply = _Reply.model_validate(json.loads(data.decode(errors="replace")))
    except (ValueError, RecursionError):
        return None
    choice, usage = reply.choices[0], reply.usage or _Usage()
    if reply.error or choice.error or choice.finish_reason in BROKEN_OFF:
        return None
    content = choice.message.content
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    text = content or choice.message.refusal or ""
    # A model may say nothing, or think until its limit. Silence for any other reason is the server's.
    cut_off = choice.finish_reason == "length"
    if not text and not cut_off and (content is None or choice.finish_reason != "stop"):
        return None
    whole = encodable(text)
    seen = (usage.prompt_tokens_details or _Details()).image_tokens
    return Completion(whole, cut_off, usage.prompt_tokens or 0, usage.completion_tokens or 0, seen or 0)


def read_yes_chance(data: bytes) -> float | None:
    """Yes against no among the likeliest first tokens. None if they are not given, or hold neither."""
    masses = {"yes": 0.0, "no": 0.0}
    try:
        first = json.loads(data.decode(errors="replace"))["choices"][0]["logprobs"]["content"][0]
        for option in first["top_logprobs"]:
            if (word := option["token"].strip().lower()) in masses:
                masses[word] += math.exp(option["logprob"])
    except (LookupError, TypeError, AttributeError, OverflowError, ValueError):
        return None
    total = sum(masses.values())
    return masses["yes"] / total if total > LEAST_MASS else None
