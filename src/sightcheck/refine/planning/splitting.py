"""A prompt's claims, by rules. The plainest come first, since repairing them often repairs the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sightcheck.refine.planning.reading import read
from sightcheck.refine.planning.wants import Thing, Want

ORDER = ("present", "colour", "count", "absent", "relation", "other")


def split(prompt: str) -> list[str]:
    claims = sorted(_implied(prompt.strip()), key=lambda want: ORDER.index(want.kind))
    return list(dict.fromkeys(want.claim for want in claims)) or [prompt.strip()]


def _implied(prompt: str) -> Iterator[Want]:
    wants = read(prompt)
    things = [want for want in wants if want.kind in ("present", "count", "colour")]
    new = [want for want in things if not want.known]
    new += {w.thing.anywhere: w for w in things if not any(_overlap(w.thing, n.thing) for n in new)}.values()
    closed = [want for want in wants if want.kind == "closed"]
    # Totals hold only when every thing of the prompt was understood.
    exact = closed and new and not any(want.kind == "other" for want in wants)
    for want in things:
        # A false count does not say that a thing is missing, so presence is asked apart.
        yield Want("present", Thing(want.thing.name) if want.kind == "colour" else want.thing.anywhere)
        yield want if want.kind == "colour" else Want("present", want.thing)
        if want.kind == "count":
            yield _count(want, new, bool(exact))
    yield from (want for want in wants if want.kind in ("absent", "relation", "other"))
    if exact:
        each = [want.thing.anywhere for want in new]
        for thing in each + [Thing(one.name) for one in each]:
            yield Want("count", thing, _total(thing, new))
        if all(one.colour for one in each):
            for thing in (Thing(colour=one.colour) for one in each):
                yield Want("count", thing, _total(thing, new))
    elif closed:
        yield Want("other", text=prompt)


def _count(want: Want, new: Sequence[Want], exact: bool) -> Want:
    total = _total(want.thing, new)
    if exact or total <= want.number:
        return replace(want, number=max(total, want.number))
    # In "two cats, a black cat", the black one may or may not be a third.
    verb = "is" if want.number == 1 else "are"
    return Want("other", text=f"There {verb} at least {want.thing.counted(want.number)}{want.thing.where}.")


def _total(thing: Thing, wants: Sequence[Want]) -> int:
    return sum(want.number for want in wants if thing.covers(want.thing))


def _overlap(first: Thing, second: Thing) -> bool:
    return first.anywhere.covers(second) or second.anywhere.covers(first)
