"""A verifier that makes no mistakes about the painter's scenes, to show what a trained one costs."""

from collections.abc import Sequence

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import open_picture
from sightcheck.data.annotations import Thing
from sightcheck.refine.world.english import read_claim
from sightcheck.refine.world.sight import see
from sightcheck.refine.world.wishes import Wish
from sightcheck.verifier.given import GivenPicture, questions_about
from sightcheck.verifier.verdict import Verdict


class PerfectVerifier:
    """Its boxes are those that training claims carry, so it never says where an absent thing belongs."""

    def __init__(self) -> None:
        self.identity = {"verifier": "perfect"}

    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        if not (questions := questions_about(images, claims)):
            return []
        if len(questions[0].pictures) > 1:
            raise InputError("The perfect verifier takes one picture at a time.")
        picture = open_picture(questions[0].pictures[0])
        things = see(picture).things
        answers = (_answer(claim, things) for claim in claims)
        return [
            Verdict(ok, 1.0, () if ok else tuple(thing.box for thing in blamed), (picture.size,))
            for ok, blamed in answers
        ]


def _answer(claim: str, things: Sequence[Thing]) -> tuple[bool, list[Thing]]:
    """The verdict, and the things to blame if it is false."""
    form, subject, said = read_claim(claim)
    meant = subject.met_by(things)
    if form == "the":
        return bool(meant) and set(meant) <= set(said.met_by(things)), meant
    if form == "exactly":
        return len(meant) == subject.count, meant
    suspects = (subject if subject.place or subject.relation else Wish(subject.name)).among(things)
    return bool(meant), suspects if len(suspects) == 1 else []
