"""Generated samples, checked by an oracle that sees only the stored pixels and the claim's words."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import ndimage

from sightcheck.core.pictures import open_picture
from sightcheck.core.regions import Box, matched_score
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import SPLITS
from sightcheck.core.sections.data import BuildParams
from sightcheck.data.build import build_samples
from sightcheck.data.claims.observations import KINDS
from sightcheck.data.scenes.colours import PAINTS

SHARE_OF_BOX_FILLED = {"square": 1.0, "circle": 0.785, "cross": 0.57, "triangle": 0.5, "star": 0.39}
NUMBERS = ["one", "two", "three", "four", "five", "six"]
PHRASE = re.compile(rf"\b(?:({'|'.join(PAINTS)}) )?({'|'.join(SHARE_OF_BOX_FILLED)}|object|thing|shape)")
RELATION = re.compile(r"left of|left than|right of|right than|above|higher|below|lower down|lower than")


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    out = tmp_path_factory.mktemp("generated") / "samples"
    build_samples(BuildParams(scenes=120), out, seed=0)
    return {split: read_samples(out / f"{split}.parquet") for split in SPLITS}


@cache
def shapes_in(path):
    pixels = np.asarray(open_picture(path), dtype=int)
    found = []
    for colour, paint in PAINTS.items():
        blobs, _ = ndimage.label(np.abs(pixels - paint).max(axis=2) <= 12, np.ones((3, 3)))
        for rows, columns in ndimage.find_objects(blobs):
            filled = np.mean(blobs[rows, columns] > 0)
            name = min(SHARE_OF_BOX_FILLED, key=lambda name: abs(SHARE_OF_BOX_FILLED[name] - filled))
            if name in ("cross", "triangle"):
                name = "triangle" if np.mean(blobs[rows.stop - 2, columns] > 0) > 0.6 else "cross"
            corners = np.array([columns.start, rows.start, columns.stop, rows.stop]) / len(pixels)
            found.append((colour, name, Box(*corners)))
    return found


def place_in(text):
    """The part of the picture that the words name, or all of it."""
    column = next((n for n, word in ((0, "left"), (2, "right")) if word in text), None)
    row = next((n for n, words in ((0, "top|upper"), (2, "bottom|lower")) if re.search(words, text)), None)
    if re.search("cent|middle", text) or None not in (column, row):
        column, row = (1 if n is None else n for n in (column, row))
        return Box(column / 3, row / 3, (column + 1) / 3, (row + 1) / 3)
    (x0, x1), (y0, y1) = ((0, 1) if n is None else (n / 4, n / 4 + 0.5) for n in (column, row))
    return Box(x0, y0, x1, y1)


def number_in(text):
    number = re.search(rf"\b(\d|{'|'.join(NUMBERS)})\b", text)
    return number and (int(number[0]) if number[0].isdigit() else NUMBERS.index(number[0]) + 1)


def oracle(sample):
    """Whether the claim holds, and the boxes of the things that it is about."""
    text, shapes = sample.claim.lower(), shapes_in(sample.images[0])

    def named(phrase, place=Box(0, 0, 1, 1)):  # noqa: B008
        colour, name = phrase.groups()
        name = name if name in SHARE_OF_BOX_FILLED else None
        return [
            s
            for s in shapes
            if colour in (None, s[0]) and name in (None, s[1]) and place.contains(s[2].centre)
        ]

    phrases = list(PHRASE.finditer(text))
    if relation := RELATION.search(text):
        landmark = next(phrase for phrase in phrases if phrase.start() > relation.start())
        [(*_, box)], [(*_, other)] = named(next(p for p in phrases if p is not landmark)), named(landmark)
        apart = {"l": box.centre.x < other.centre.x, "r": box.centre.x > other.centre.x}
        if relation[0].startswith(("left", "right")):
            return apart[relation[0][0]], [box]
        return (box.centre.y < other.centre.y) == (relation[0] in ("above", "higher")), [box]
    if count := number_in(text):
        return len(named(phrases[0])) == count, [box for *_, box in named(phrases[0])]
    subject = next((phrase for phrase in phrases if text[: phrase.start()].endswith("the ")), None)
    if subject is None:
        there = named(phrases[0], place_in(text))
        denied = bool(re.search(r"\b(no|not|cannot|isn't)\b", text))
        return bool(there) != denied, [box for *_, box in there] if denied else None
    rest = text[: subject.start()] + text[subject.end() :]
    if said := re.search(rf"\b({'|'.join([*PAINTS, *SHARE_OF_BOX_FILLED])})\b", rest):
        [(colour, name, box)] = named(subject, place_in(text))
        return said[0] in (colour, name), [box]
    [(*_, box)] = named(subject)
    return place_in(text).contains(box.centre), [box]


def test_every_label_and_box_agrees_with_the_pixels(splits):
    samples = [sample for split in SPLITS for sample in splits[split]]
    boxed = 0
    for sample in samples:
        holds, boxes = oracle(sample)
        assert holds == sample.label, sample
        if not holds and boxes:
            boxed += 1
            assert matched_score(sample.boxes, boxes) > 0.8, sample
    assert boxed > len(samples) / 3


def test_every_false_claim_has_an_explanation_that_is_true_of_the_pixels(splits):
    samples = [sample for split in SPLITS for sample in splits[split]]
    assert {sample.kind for sample in samples if sample.explanation} == set(KINDS)
    for sample in samples:
        assert bool(sample.explanation) != sample.label, sample
        assert sample.label or oracle(replace(sample, claim=sample.explanation))[0], sample


def test_a_removed_thing_is_boxed_by_its_mark_in_the_claimed_place(splits):
    removals = [sample for sample in splits["train"] if sample.kind == "remove" and not sample.label]
    assert removals
    for sample in removals:
        [box], picture = sample.boxes, open_picture(sample.images[0])
        assert place_in(sample.claim.lower()).contains(box.centre)
        _, background = max(picture.getcolors(2**16))
        assert picture.getpixel((int(box.centre.x * 256), int(box.centre.y * 256))) != background


@pytest.mark.parametrize("split", SPLITS)
def test_each_sentence_is_as_often_true_as_false(splits, split):
    lean = Counter()
    for sample in splits[split]:
        lean[sample.kind, sample.claim] += 1 if sample.label else -1
    assert set(lean.values()) == {0}
    assert {kind for kind, _ in lean} == set(KINDS)


def test_a_picture_and_its_editing_marks_do_not_tell_the_label(splits):
    labels = defaultdict(list)
    for sample in splits["train"]:
        labels[sample.images].append(sample.label)
    best_guess = sum(max(sum(seen), len(seen) - sum(seen)) for seen in labels.values())
    assert best_guess / len(splits["train"]) < 0.51


def test_no_sentence_picture_or_group_is_in_two_splits(splits):
    for field in ("claim", "images", "group"):
        values = [{getattr(sample, field) for sample in splits[split]} for split in SPLITS]
        assert sum(map(len, values)) == len(set().union(*values))


def test_some_errors_have_several_boxes_and_true_claims_have_none(splits):
    assert any(len(sample.boxes) > 1 for sample in splits["test"])
    assert not any(sample.boxes for sample in splits["train"] if sample.label)


def test_every_number_is_set_against_its_neighbours(splits):
    wrong = Counter()
    for sample in splits["train"]:
        if sample.kind == "count" and not sample.label:
            wrong[number_in(sample.claim.lower()) or 0, len(sample.boxes)] += 1
    assert max(claimed for claimed, _ in wrong) == 6
    assert {(n, n + 1) for n in range(7)} | {(n + 1, n) for n in range(6)} <= wrong.keys()
    assert sum(count for pair, count in wrong.items() if min(pair) > 1) > wrong.total() / 4


@pytest.mark.parametrize("seed", range(3))
def test_the_smallest_build_fills_every_split(tmp_path, seed):
    summary = build_samples(BuildParams(scenes=1), tmp_path / "out", seed)
    assert all({"remove", "recolour", "add"} <= counts.kinds.keys() for counts in summary.splits.values())
