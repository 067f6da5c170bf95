"""Say which samples a source could not give, and why."""

from collections import Counter
from collections.abc import Sequence

from sightcheck.core.samples import Sample
from sightcheck.core.sections.data import BuildParams
from sightcheck.data.annotations import Source
from sightcheck.data.claims.observations import KINDS
from sightcheck.data.scenes.classes import labelling_of


def omissions(
    source: Source, samples: Sequence[Sample], groups: Sequence[str], params: BuildParams
) -> list[str]:
    """`groups` has that of each usable photo from which `samples` were made."""
    made = {sample.kind for sample in samples}
    outlined = any(thing.outline for photo in source.photos for thing in photo.things)
    causes: dict[str, list[str]] = {}
    if not labelling_of(source, params).complete:
        cause = "labels may miss objects. List fully labelled classes in build.complete_classes"
        causes[cause] = ["count", "presence"]
        made.add("count")
    for kind in KINDS:
        if kind in made:
            continue
        if kind in ("remove", "recolour", "add") and params.pictures_per_photo == 1:
            cause = "build.pictures_per_photo is 1"
        elif kind in ("attribute", "recolour") and not outlined:
            cause = "colours need outlines, and the labels have no polygons"
        else:
            cause = "too few photos have a clear object that suits them and reaches build.smallest_object"
        causes.setdefault(cause, []).append(kind)
    notes = [f"{source.name}: no {' or '.join(kinds)} claims, as {cause}." for cause, kinds in causes.items()]
    used, photos = {sample.group for sample in samples}, len(groups)
    if idle := sum(group not in used for group in groups):
        notes.append(
            f"{source.name}: {idle:,} of {photos:,} photos give no claim that is true of one picture and "
            "false of another. More photos of their classes would help."
        )
    for group, copies in Counter(groups).most_common(1):
        if copies > max(photos / 2, 1):
            notes.append(
                f"{source.name}: {copies:,} of {photos:,} photos are named as copies of one ({group}), so "
                "they share a split. If they are different photos, take `.rf.` out of their names."
            )
    return notes
