"""What a chat model is asked of a claim, and what is read from its reply."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sightcheck.core.pictures import Picture
from sightcheck.core.regions import Box
from sightcheck.models.conversation import Message
from sightcheck.verifier.chat.frames import Frame
from sightcheck.verifier.given import upright_size


def ask_about(pictures: Sequence[Picture], claim: str, frame: Frame | None) -> Message:
    """With no known frame, only the verdict is asked for."""
    text = f'Is this statement true? {claim}\nReply in JSON, with a boolean under "answer".'
    if frame is None:
        return Message("user", [*pictures, text])
    text += f" If it is false, mark each error with {frame.box_format}."
    text += ' Add the "picture" that they lie in, counted from 1.' * (len(pictures) > 1)
    return Message("user", [*map(frame.shown, pictures), text])


def boxes_in(reply: str, pictures: Sequence[Picture], frame: Frame) -> tuple[list[Box], bool]:
    """The boxes, and whether their numbers look like another frame's."""
    named = re.findall(r'"picture"\s*:\s*([1-9]\d?)', reply) or [1]
    picture = min(int(named[-1]), len(pictures)) - 1
    boxes, foreign = frame.read(reply, upright_size(pictures[picture]))
    return [replace(box, picture=picture) for box in boxes], foreign
