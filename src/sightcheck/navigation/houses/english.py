"""Cues put into words, in the manner of R2R's instructions."""

from collections.abc import Sequence
from itertools import chain, repeat
from random import Random

from sightcheck.navigation.houses.cues import Cue
from sightcheck.navigation.houses.parts import Furniture

WORDINGS = {
    "turn": ("turn {side}", "turn {side}", "take a {side}", "make a {side}", "go {side}"),
    "pass": (
        "walk past the {piece}",
        "go past the {piece}",
        "head past the {piece}",
        "walk by the {piece}",
        "pass the {piece}",
        "pass the {piece} on your {side}",
    ),
    "towards": ("walk towards the {piece}", "head toward the {piece}", "go towards the {piece}"),
    "up": ("go up the stairs", "walk up the stairs", "climb the stairs", "take the stairs up", "go upstairs"),
    "down": ("go down the stairs", "head down the stairs", "take the stairs down", "go downstairs"),
    "stop": tuple(
        f"{verb} {place} the {{piece}}"
        for verb in ("stop", "stop", "wait", "stand")
        for place in ("next to", "by", "near", "beside", "in front of", "at")
    ),
}
LEAVING = ("exit the {}", "leave the {}", "walk out of the {}", "walk out of the room")
ENTERING = ("enter the {}", "walk into the {}", "go into the {}")
DOORWAY = "go through the doorway"
OPENINGS = ("", "", "", "", "Then ", "Next, ", "After that, ")
STRAIGHT_SAID = 0.4  # the chance that "go straight" is said where there is no turn
COLOURED = 0.3  # the chance that a piece's colour is given
PLAIN = ("plant", "television", "lamp", "bookshelf")  # much of these is not in their own colour


def instruction(cues: Sequence[Cue], rng: Random) -> str:
    clauses, sentences = _clauses(cues, rng), list[str]()
    openings = chain([""], rng.sample(OPENINGS, len(OPENINGS)), repeat(""))
    while clauses:
        count = rng.choice((1, 2, 2, 3))
        (*first, last), clauses = clauses[:count], clauses[count:]
        sentence = ", ".join(first) + rng.choice((" and ", " and ", ", then ")) + last if first else last
        sentence = next(openings) + sentence
        sentences.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return " ".join(sentences)


def _clauses(cues: Sequence[Cue], rng: Random) -> list[str]:
    clauses: list[str] = []
    for at, cue in enumerate(cues):
        if cue.kind == "door":
            near, far = cue.rooms
            ways = [rng.choice(ENTERING).format(far)]
            # The last room is always named, and so is one of a hall's many. A turn may point out another.
            if near != "hall" and any(later.kind == "door" for later in cues[at + 1 :]):
                ways += [DOORWAY, rng.choice(LEAVING).format(near)]
            way = rng.choice(ways)
            if way == DOORWAY and cues[at - 1].kind == "turn" and cue.side in ("left", "right"):
                clauses[-1] = f"{DOORWAY} on your {cue.side}"
            else:
                clauses.append(f"{way} ahead" if way == DOORWAY and cue.side == "ahead" else way)
        elif cue.kind == "turn" and cue.side == "around":
            clauses.append("turn around")
        elif cue.kind == "turn" and cue.side == "ahead":
            clauses += ["go straight"] if rng.random() < STRAIGHT_SAID else []
        else:
            piece = cue.piece and _name(cue.piece, rng)
            clauses.append(rng.choice(WORDINGS[cue.kind]).format(side=cue.side, piece=piece))
    return clauses


def _name(piece: Furniture, rng: Random) -> str:
    coloured = piece.colour and piece.label not in PLAIN and rng.random() < COLOURED
    return f"{piece.colour} {piece.label}" if coloured else piece.label
