"""Corrections as training samples. They change nothing in val or test."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import open_picture
from sightcheck.core.progress import track
from sightcheck.core.reading.text import Problem
from sightcheck.core.samples import Sample, Split
from sightcheck.data.corrections import PICTURES, Correction, read_corrections
from sightcheck.data.splits import Fingerprint, find_leaks, fingerprint

SOURCE, KIND = "corrections", "corrected"
MOST_LEAN = 1.45  # of one label's count over the other's; the gate allows 1.5
MOST_DISPLACED = 20  # other samples that make way, since each leaves its twin without a match


@dataclass(frozen=True, slots=True)
class Corrected:
    train: list[Sample]
    set_aside: list[Problem]
    displaced: int


def add_corrections(
    folders: Sequence[Path],
    samples: Mapping[Split, list[Sample]],
    photos: Sequence[Fingerprint],
    images: Path,
    similarity: float,
    rng: Random,
) -> Corrected:
    """`photos` are those of the other sources, as they were before any edit."""
    corrections, problems = read_corrections(folders)
    if not corrections:
        return Corrected(samples["train"], problems, 0)
    prints: dict[Path, list[Fingerprint]] = {}
    for file, correction in track(list(corrections.items()), "Reading corrections"):
        try:
            prints[file] = [_copy(file.parents[1] / PICTURES / name, images) for name in correction.pictures]
        except InputError as error:
            problems.append(Problem(str(file), str(error)))
    held_out = [one for one in photos if one.split != "train"] + _held_out_pictures(samples)
    leaks = find_leaks([*(one for own in prints.values() for one in own), *held_out], similarity)
    groups = {sample.group: split for split in samples if split != "train" for sample in samples[split]}
    sound: dict[Path, Sample] = {}
    for file, own in prints.items():
        correction = corrections[file]
        if cause := next((leaks[one] for one in own if one in leaks), None):
            problems.append(Problem(str(file), f"its picture is {cause}"))
        elif split := groups.get(correction.photo):
            problems.append(Problem(str(file), f"its photo is in the {split} split"))
        else:
            sound[file] = _sample(correction, images)
    # A person has seen this very picture and claim since the source's row was written.
    corrected = {sample.id for sample in sound.values()}
    others = [sample for sample in samples["train"] if sample.id not in corrected]
    displaced, waiting = _surplus(others, sound, rng)
    problems += [
        Problem(
            str(file), f"training has too many {str(sound[file].label).lower()} samples; the newest are kept"
        )
        for file in waiting
    ]
    kept = [sample for sample in others if sample.id not in displaced]
    added = sorted((sample for file, sample in sound.items() if file not in waiting), key=lambda one: one.id)
    return Corrected(kept + added, problems, len(displaced))


def _copy(picture: Path, images: Path) -> Fingerprint:
    own = fingerprint(open_picture(picture), str(picture), "train")
    if not (images / picture.name).exists():
        shutil.copyfile(picture, images / picture.name)
    return own


def _held_out_pictures(samples: Mapping[Split, list[Sample]]) -> list[Fingerprint]:
    """Edited and generated pictures too: people try the service on those that the build wrote."""
    splits = {
        path: split for split in samples if split != "train" for s in samples[split] for path in s.images
    }
    return [
        fingerprint(open_picture(path), f"{path.parent.name}/{path.name}", split)
        for path, split in track(list(splits.items()), "Comparing with val and test")
    ]


def _sample(correction: Correction, images: Path) -> Sample:
    pictures = tuple(images / name for name in correction.pictures)
    said = correction.claim, correction.label, correction.boxes
    return Sample(correction.id, pictures, *said, group=correction.photo, kind=KIND, source=SOURCE)


def _surplus(
    others: Sequence[Sample], corrections: Mapping[Path, Sample], rng: Random
) -> tuple[set[str], dict[Path, None]]:
    """What must go for the labels to stay balanced: a few other samples, then the oldest corrections."""
    labels = [sample.label for sample in (*others, *corrections.values())]
    commoner = 2 * sum(labels) > len(labels)
    surplus = max(labels.count(commoner) - int(MOST_LEAN * labels.count(not commoner)), 0)
    rivals = [sample.id for sample in others if sample.label is commoner]
    displaced = rng.sample(rivals, min(surplus, MOST_DISPLACED, len(rivals)))
    oldest_first = [file for file, sample in reversed(list(corrections.items())) if sample.label is commoner]
    return set(displaced), dict.fromkeys(oldest_first[: surplus - len(displaced)])
