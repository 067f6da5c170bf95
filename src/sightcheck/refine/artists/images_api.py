"""A generator and editor at a server of the OpenAI images API."""

import base64
import io
import json
import re

import urllib3
from PIL import Image, ImageOps

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.pictures import Upload, open_picture, read_header
from sightcheck.core.progress import say
from sightcheck.core.regions import Box
from sightcheck.models.caller import Body, Call, Caller
from sightcheck.models.opening import REQUESTS, TIMEOUT
from sightcheck.refine.artists.dialects import SQUARE, dialect_of
from sightcheck.refine.artists.drawing import Drawing, Size, inpainting_prompt, size_text
from sightcheck.refine.artists.refusal import Refusal
from sightcheck.refine.artists.window import Window

GENERATIONS, EDITS = "/images/generations", "/images/edits"
BYTES_A_PIXEL, SPARE_BYTES = 12, 4_000_000  # 16-bit RGBA in base64, and room for its metadata
DISPENSABLE = ("response_format", "seed", "input_fidelity")
_REFUSED = re.compile(rb"moderation_blocked|content_policy_violation|content_?filter\b", re.IGNORECASE)
_NOT_TAKEN = re.compile(r"unknown|unrecogni[sz]ed|unsupported|not support", re.IGNORECASE)


class ImagesApi:
    def __init__(self, name: str, base_url: str, key_variable: str, drawing: Drawing) -> None:
        url = base_url.rstrip("/").removesuffix(GENERATIONS).removesuffix(EDITS)
        self._caller = Caller(name, url, key_variable, REQUESTS, TIMEOUT)
        self._name, self._drawing, self._dialect = name, drawing, dialect_of(name)
        self._size = drawing.size or SQUARE
        self._dropped: frozenset[str] = frozenset()
        self.identity = {"name": name, "url": url} | drawing.identity
        if (sizes := self._dialect.only_sizes) and self._size not in sizes:
            raise InputError(f"{name} draws only at {', '.join(map(size_text, sizes))}.")
        if self._dialect.openai and drawing.sampling:
            raise InputError(f"{name} takes neither steps nor guidance.")

    def generate(self, prompt: str, seed: int) -> Image.Image:
        return self._ask(GENERATIONS, {"prompt": prompt}, self._size, seed)

    def edit(
        self, picture: Image.Image, instruction: str, region: Box | None, seed: int, outcome: str = ""
    ) -> Image.Image:
        dialect = self._dialect
        if dialect.edits_by is None:
            raise SampleError(f"{self._name} cannot edit. Name a model that can with --editor.", True)
        window = Window(picture, region, dialect.edit_sizes or [self._size], close=not dialect.openai)
        view, inpaints = window.view(), dialect.edits_by == "outcome"
        fields: Body = {
            "prompt": inpainting_prompt(instruction, outcome) if inpaints else instruction,
            "image": _file("image", view.convert("RGBA") if inpaints else view),  # dall-e-2 refuses RGB
        }
        if region or inpaints:
            mask = Image.new("RGBA", window.size)
            mask.putalpha(ImageOps.invert(window.mask()))  # here it is transparent pixels that are repainted
            fields["mask"] = _file("mask", mask)
        return window.put_back(self._ask(EDITS, fields | dialect.edit_fields, window.size, seed))

    def _ask(self, route: str, fields: Body, size: Size, seed: int) -> Image.Image:
        fields = {"model": self._name, "size": size_text(size)} | self._dialect.fields | fields
        if not self._dialect.openai:
            fields |= {"seed": seed % 2**31} | self._drawing.sampling
        if form := route == EDITS:
            fields = {
                name: value if isinstance(value, tuple) else str(value) for name, value in fields.items()
            }
        call = Call(
            route,
            lambda: {name: value for name, value in fields.items() if name not in self._dropped},
            lambda response: self._read(response, size),
            self._adapt,
            form,
            most_bytes=max(size[0] * size[1], SQUARE[0] * SQUARE[1]) * BYTES_A_PIXEL + SPARE_BYTES,
        )
        return self._caller.ask(call)

    def _read(self, response: urllib3.BaseHTTPResponse, size: Size) -> Image.Image | None:
        """A picture that came and is wrong is not asked for again, since each one may be charged."""
        try:
            first = json.loads(response.data)["data"][0] if response.status == 200 else {}
            encoded, url = first.get("b64_json"), first.get("url")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            encoded = url = None
        if encoded:
            return self._decode(encoded, size)
        said = response.data.decode(errors="replace")
        if _REFUSED.search(response.data):
            raise Refusal(self._caller.about(f"its content policy refused. It said: {said}"))
        if url:
            cause = "it sent a link in place of the picture. Links are never followed: it must send b64_json."
            raise SampleError(self._caller.about(cause), stops_run=True)
        if response.status == 200 and '"error"' not in said:  # a gateway's error is worth another try
            raise SampleError(self._caller.about(f"its reply holds no picture. It said: {said}"))
        return None

    def _decode(self, encoded: str, size: Size) -> Image.Image:
        try:
            file = Upload("b64_json", base64.b64decode(encoded))
            sent, _ = read_header(file)
            if sent == size:  # before the pixels are decoded, so that a huge picture costs nothing
                sent = (picture := open_picture(file)).size
        except (ValueError, TypeError, InputError):
            raise SampleError(self._caller.about("its reply's b64_json is not a whole picture.")) from None
        if sent != size:
            cause = f"it sent a picture of {size_text(sent)}, not the {size_text(size)} that was asked for."
            raise SampleError(self._caller.about(f"{cause} If it has one fixed size, give that as --size."))
        return picture

    def _adapt(self, said: str, body: Body) -> bool:
        """A gateway may serve one of OpenAI's models under any name."""
        refused = [name for name in DISPENSABLE if name in body and re.search(rf"\b{name}\b", said)]
        if not (refused and _NOT_TAKEN.search(said)):
            return False
        if "seed" in refused and "seed" not in self._dropped:
            say(self._caller.about("it refuses a seed, so its pictures cannot be repeated."))
        self._dropped |= set(refused)
        return True


def _file(name: str, picture: Image.Image) -> tuple[str, bytes, str]:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return f"{name}.png", buffer.getvalue(), "image/png"
