"""What each model behind the images API takes."""

import re
from dataclasses import dataclass, field
from typing import Literal

from sightcheck.refine.artists.drawing import Size

SQUARE = (1024, 1024)
GPT_SIZES = (SQUARE, (1536, 1024), (1024, 1536))
INLINE = {"response_format": "b64_json"}


@dataclass(frozen=True, slots=True)
class Dialect:
    edits_by: Literal["instruction", "outcome"] | None
    edit_sizes: tuple[Size, ...] = ()  # empty: the size that it draws at
    only_sizes: tuple[Size, ...] = ()  # that it draws at. Empty: the server decides.
    fields: dict[str, str] = field(default_factory=dict)
    edit_fields: dict[str, str] = field(default_factory=dict)
    openai: bool = True  # it heeds a mask, and refuses a seed, steps and guidance


_KNOWN = {
    r"dall-e-2": Dialect("outcome", (SQUARE,), (SQUARE, (512, 512), (256, 256)), INLINE),
    r"dall-e-3": Dialect(None, (), (SQUARE, (1792, 1024), (1024, 1792)), INLINE),
    r"gpt-image-1-mini.*": Dialect("instruction", GPT_SIZES, GPT_SIZES),
    # At the default fidelity the surroundings drift, and the region no longer fits into them.
    r"gpt-image-1\b.*": Dialect("instruction", GPT_SIZES, GPT_SIZES, edit_fields={"input_fidelity": "high"}),
    r"(chat)?gpt-image-.*": Dialect("instruction", GPT_SIZES),
}
_OTHER = Dialect("instruction", fields=INLINE, openai=False)


def dialect_of(name: str) -> Dialect:
    bare = name.rpartition("/")[2].lower()  # gateways put the provider first
    return next((dialect for pattern, dialect in _KNOWN.items() if re.fullmatch(pattern, bare)), _OTHER)
