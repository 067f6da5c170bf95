"""The `generated-inspections` source: views of drawn bridges as training samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sightcheck.core.regions import Box
from sightcheck.core.samples import GENERATED_INSPECTIONS, SPLITS, Sample, Split
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.workers import Workers
from sightcheck.data.bridges.claims import Topic, topics_of
from sightcheck.data.bridges.structure import build_structure
from sightcheck.data.bridges.views import Parts, View, plan_views, take_photo
from sightcheck.data.generated_source import numbered_scenes
from sightcheck.data.picture_store import store_picture
from sightcheck.data.sample_ids import sample_id

PARTNERS_TRIED = 24
NEAR_MISSES = 0.75  # the share of false claims that are as nearly true as can be found


@dataclass(frozen=True, slots=True)
class _Scene:
    split: Split
    group: str
    picture: Path
    view: View
    parts: Parts


def generate_inspections(
    params: BuildParams, images: Path, seed: int, workers: Workers
) -> Iterator[tuple[Split, list[Sample]]]:
    """A scene is one view, of a structure of its own."""
    scenes = workers.map(
        lambda scene: _scene(*scene, images, seed), numbered_scenes(params), "Drawing bridges"
    )
    for split in SPLITS:
        claims = params.claims_per_picture if split == "train" else params.held_out_claims_per_picture
        own = [scene for scene in scenes if scene.split == split]
        yield split, _twins(own, claims // 2, Random(f"{seed} {split} bridges"))


def _scene(split: Split, number: int, images: Path, seed: int) -> _Scene:
    # `write_inspections` seeds its structures otherwise, so a verifier never sees one of those.
    group = f"bridge-{split}-{seed}-{number}"
    rng = Random(group)
    structure = build_structure(rng)
    # Every other view has a defect, so that even a small split has views that differ.
    views = [view for view in plan_views(structure, rng) if bool(view.defect) == (number % 2 == 0)]
    view = rng.choice(views)
    image, parts = take_photo(structure, view)
    return _Scene(split, group, store_picture(images, image, "jpg"), view, parts)


def _twins(scenes: Sequence[_Scene], pairs: int, rng: Random) -> list[Sample]:
    """Each claim is made once where it holds and once where not, so its words give nothing away."""
    samples: dict[str, Sample] = {}
    for scene in scenes:
        topics = topics_of(scene.view)
        for topic in rng.choices(topics, k=pairs) if topics else ():
            others = rng.sample(scenes, min(PARTNERS_TRIED, len(scenes)))
            others = [other for other in others if topic.faults(other.view)]
            if rng.random() < NEAR_MISSES:
                others.sort(key=lambda other: _distance(topic, other.view))
            claim = topic.worded(rng)
            twins = [_sample(one, topic, claim) for one in (scene, *others[:1])]
            if others and not any(twin.id in samples for twin in twins):
                samples |= {twin.id: twin for twin in twins}
    return list(samples.values())


def _distance(topic: Topic, view: View) -> int:
    """Kinds of element are told apart at a glance, so another kind is no near miss."""
    faults = topic.faults(view)
    return len(faults) + ("kind" in faults)


def _sample(scene: _Scene, topic: Topic, claim: str) -> Sample:
    faults, parts = topic.faults(scene.view), scene.parts
    place = parts.mark or parts.body
    # What is there instead. A defect or an element that is simply absent has no box.
    boxes = _present(
        place if faults & {"kind", "number"} else None, parts.defect if "damage" in faults else None
    )
    return Sample(
        id=sample_id([scene.picture], claim),
        images=(scene.picture,),
        claim=claim,
        label=not faults,
        boxes=boxes,
        group=scene.group,
        kind=topic.error,
        source=GENERATED_INSPECTIONS,
        subject=_present(parts.defect or parts.body if topic.damage else place),
        landmark=_present(place if topic.damage and topic.kind else None),
    )


def _present(*boxes: Box | None) -> tuple[Box, ...]:
    return tuple(filter(None, boxes))
