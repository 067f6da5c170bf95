"""From what a user gives to questions, and back to verdicts in that user's pixels."""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import MAX_PIXELS, Picture, Upload, open_picture, read_header
from sightcheck.core.samples import MAX_CLAIM_CHARACTERS, MAX_PICTURES, Question
from sightcheck.verifier.verdict import Verdict

GivenPicture = str | os.PathLike[str] | Image.Image | Upload


def questions_about(images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]) -> list[Question]:
    """One for each claim, all about the same pictures."""
    pictures = _pictures(images)
    return [Question(pictures, claim) for claim in _claims(claims)]


def with_sizes(verdicts: list[Verdict], questions: Sequence[Question]) -> list[Verdict]:
    """The verdicts on `questions_about`'s questions, able to give their regions in pixels."""
    if not any(verdict.regions for verdict in verdicts):
        return verdicts
    sizes = tuple(map(upright_size, questions[0].pictures))
    return [replace(verdict, sizes=sizes) for verdict in verdicts]


def held_still(questions: Sequence[Question]) -> list[Question]:
    """With each PIL image as a file in memory, whose key is worked out once, and not for every claim."""
    images = {id(one): one for q in questions for one in q.pictures if isinstance(one, Image.Image)}
    files = {identity: _as_file(image) for identity, image in images.items()}
    return [replace(q, pictures=tuple(files.get(id(one), one) for one in q.pictures)) for q in questions]


def _as_file(image: Image.Image) -> Upload:
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise InputError(f"A picture has 1 to {MAX_PIXELS:,} pixels, not {image.width} x {image.height}.")
    open_picture(image).save(content := io.BytesIO(), "BMP")
    return Upload("The PIL image", content.getvalue())


def upright_size(picture: Picture) -> tuple[int, int]:
    if isinstance(picture, Image.Image):
        return open_picture(picture).size
    return read_header(picture, thorough=True)[0]


def _pictures(images: GivenPicture | Sequence[GivenPicture]) -> tuple[Picture, ...]:
    given = list(images) if isinstance(images, list | tuple) else [images]
    if not 1 <= len(given) <= MAX_PICTURES:
        raise InputError(f"A claim takes 1 to {MAX_PICTURES} pictures, not {len(given)}.")
    pictures: list[Picture] = []
    for image in given:
        if not isinstance(image, str | os.PathLike | Image.Image | Upload):
            raise InputError(f"A picture is a path or a PIL image, not {type(image).__name__}.")
        pictures.append(image if isinstance(image, Image.Image | Upload) else Path(image))
    return tuple(pictures)


def _claims(claims: Sequence[str]) -> Sequence[str]:
    if isinstance(claims, str):
        raise InputError("check_all takes a list of claims; check takes one.")
    for number, claim in enumerate(claims, start=1):
        if not isinstance(claim, str) or not claim.strip():
            raise InputError(f"Claim {number} is {claim!r}. A claim is a sentence about the picture.")
        if len(claim) > MAX_CLAIM_CHARACTERS:
            raise InputError(
                f"Claim {number} has {len(claim):,} characters; the limit is {MAX_CLAIM_CHARACTERS:,}."
            )
    return claims
