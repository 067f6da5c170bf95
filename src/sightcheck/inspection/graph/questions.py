"""A small model cannot follow a form, so it is asked about a photo in short, plain questions.

It answers any open question, also with things that are not there. So each free reply is kept only if a
second question bears it out.
"""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from sightcheck.inspection.graph.description import Description, phrase
from sightcheck.models.conversation import ChatModel, Conversation, Message

READINGS = ("What is written? Answer briefly.", "What does the sign say?")
CAPTION, CONFIRMATION = "Provide a one-sentence caption for the provided image.", "Does the image show {}?"
THINGS = {
    "Is there concrete?": "concrete",
    "Is there metal?": "metal",
    "Is there a road?": "a road",
    "Is there a bridge?": "a bridge",
}
DEFECTS = {
    "Is there a crack?": "cracks",
    "Is there rust?": "rust",
    "Is there an orange stain?": "stains like rust",
}
DAMAGED, FROM_AFAR = "Is it damaged?", "Is there sky?"
YES = 0.4  # under a half, since SmolVLM leans to no
UNANSWERED = 0.5  # an endpoint's chance for a reply that is neither yes nor no
SAME_READING = 0.7  # the share of letters on which two readings agree
MARK_TOKENS, CAPTION_TOKENS = 12, 20
WORDING = (READINGS, CAPTION, CONFIRMATION, THINGS, DEFECTS, DAMAGED, FROM_AFAR, YES, SAME_READING)

_OPENING = re.compile(r"^(in )?(the|this|an) (image|picture|photo)\b,? (\w+ ){0,4}?(?=an? )", re.I)
_LOOSE_END = re.compile(r"(\s+(an?|the|and|or|with|of|in|on|at|to|by|that|which|is|are|has))+$")


def describe(model: ChatModel, photos: Sequence[Path]) -> list[Description | None]:
    marks = _marks(model, photos)
    # A mark says what the thing is, and a caption would mostly add noise to it.
    captions = _captions(model, [photo for photo in photos if photo not in marks])
    affirmed = {
        question: _affirmed(model, dict.fromkeys(photos, question))
        for question in (*THINGS, *DEFECTS, DAMAGED, FROM_AFAR)
    }

    def description(photo: Path) -> Description:
        things, defects = (
            ", ".join(word for question, word in words.items() if photo in affirmed[question])
            for words in (THINGS, DEFECTS)
        )
        caption, mark = captions.get(photo, ""), marks.get(photo, "")
        scene = ". ".join(filter(None, (caption[:1].upper() + caption[1:], things and f"Shows {things}")))
        damage = defects or "of some kind" * (photo in affirmed[DAMAGED])
        return Description(mark or caption or things, scene, mark, damage, photo not in affirmed[FROM_AFAR])

    return [description(photo) for photo in photos]


def _marks(model: ChatModel, photos: Sequence[Path]) -> dict[Path, str]:
    """Where nothing is written, the two questions lead it to invent different words."""

    def read(question: str, some: Sequence[Path]) -> dict[Path, str]:
        replies = model.complete(_asking(dict.fromkeys(some, question)), MARK_TOKENS)
        found = (_quoted(reply.text) for reply in replies)
        return {photo: text for photo, text in zip(some, found, strict=True) if text}

    first = read(READINGS[0], photos)
    return {
        photo: first[photo]
        for photo, again in read(READINGS[1], list(first)).items()
        if SequenceMatcher(None, first[photo].casefold(), again.casefold()).ratio() >= SAME_READING
    }


def _quoted(reply: str) -> str:
    quotation = re.search(r'"([^"]*)', reply)
    return phrase(quotation[1] if quotation else reply, 60)


def _captions(model: ChatModel, photos: Sequence[Path]) -> dict[Path, str]:
    replies = model.complete(_asking(dict.fromkeys(photos, CAPTION)), CAPTION_TOKENS)
    found = (_first_clause(reply.text) for reply in replies)
    captions = {photo: text for photo, text in zip(photos, found, strict=True) if text}
    borne_out = _affirmed(model, {photo: CONFIRMATION.format(text) for photo, text in captions.items()})
    return {photo: captions[photo] for photo in borne_out}


def _first_clause(reply: str) -> str:
    clause = re.split(r"\.|, (?:specifically|likely|possibly|which)\b", _OPENING.sub("", reply.strip()))[0]
    return _LOOSE_END.sub("", phrase(clause, 200).rstrip(","))


def _affirmed(model: ChatModel, questions: Mapping[Path, str]) -> set[Path]:
    asked = {photo: f"{question} Answer yes or no." for photo, question in questions.items()}
    answers = model.chance_of_yes(_asking(asked)) if asked else []
    return {photo for photo, (chance, _) in zip(asked, answers, strict=True) if YES <= chance != UNANSWERED}


def _asking(questions: Mapping[Path, str]) -> list[Conversation]:
    """The photo comes first, so that a local model reads it once for all the questions."""
    return [[Message("user", [photo, question])] for photo, question in questions.items()]
