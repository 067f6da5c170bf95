"""The warm-up's loss. True claims teach pointing too, through the things that they speak of."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, softplus

from sightcheck.core.regions import Box
from sightcheck.core.samples import Sample
from sightcheck.verifier.head import geometry
from sightcheck.verifier.head.network import LANDMARK, MOST_COUNTED, SUBJECT, Reading

BOX_WEIGHT = 3.0
VERDICT_WEIGHT = 2.0
CORE = 0.7  # patches further out in a box show background too


def supervised_loss(reading: Reading, samples: Sequence[Sample]) -> Tensor:
    labels = torch.tensor([float(sample.label) for sample in samples])
    loss = VERDICT_WEIGHT * binary_cross_entropy_with_logits(reading.log_odds, labels, reduction="sum")
    loss = loss + _count_loss(reading.counts, samples) + _tally_loss(reading.tallies, samples)
    subjects = [sample.subject or sample.boxes for sample in samples]
    landmarks = [sample.landmark for sample in samples]
    for logits, shapes, boxes in (
        (reading.roles[:, SUBJECT], reading.thing_shapes, subjects),
        (reading.roles[:, LANDMARK], reading.thing_shapes, landmarks),
        (reading.errors, reading.shapes, [sample.boxes for sample in samples]),
    ):
        if any(boxes):
            loss = loss + _pointing_loss(logits, shapes, boxes, reading.centres)
    return loss / len(samples)


def _count_loss(logits: Tensor, samples: Sequence[Sample]) -> Tensor:
    # A user's row may lack a box because nobody drew one; a made claim, because its subject is absent.
    known = [not sample.label and (sample.boxes or sample.kind != "given") for sample in samples]
    counts = [min(len(sample.boxes), logits.shape[1] - 1) for sample in samples]
    targets = torch.tensor([count if use else -1 for count, use in zip(counts, known, strict=True)])
    return cross_entropy(logits, targets, ignore_index=-1, reduction="sum")


def _tally_loss(logits: Tensor, samples: Sequence[Sample]) -> Tensor:
    """A true count shows what its number means. From verdicts alone, some runs never tell four from five."""
    numbers = [len(sample.subject) if sample.label and sample.kind == "count" else 0 for sample in samples]
    targets = [number - 1 if number <= MOST_COUNTED else -1 for number in numbers]
    weights = torch.arange(1.0, MOST_COUNTED + 1) ** 2 / 5  # high numbers are rare, and their words alike
    return cross_entropy(logits, torch.tensor(targets), weights, ignore_index=-1, reduction="sum")


def _pointing_loss(logits: Tensor, shapes: Tensor, boxes: Sequence[Sequence[Box]], centres: Tensor) -> Tensor:
    """Raise the patches at each box's core over those outside every box, and have them give that box."""
    owners = torch.tensor([index for index, some in enumerate(boxes) for _ in some])
    truths = torch.tensor([geometry.in_row(box) for some in boxes for box in some])
    reach = geometry.reach(truths[:, None], centres)
    # A box smaller than a patch still gets its nearest one.
    nearest = reach == reach.amin(dim=1, keepdim=True)
    core, inside = (reach < CORE) | nearest, (reach < 1.1) | nearest
    share = 1 / torch.bincount(owners)[owners, None]

    wanted = torch.zeros_like(logits).index_add(0, owners, share * core / core.sum(dim=1, keepdim=True))
    outside = torch.zeros_like(logits).index_add(0, owners, inside.float()) == 0
    outside &= wanted.sum(dim=1, keepdim=True) > 0
    ranking = -(wanted * logits.log_softmax(dim=-1)).sum()
    presence = (wanted * softplus(-logits)).sum() + (outside * softplus(logits)).sum() / 4

    box, patch = inside.nonzero(as_tuple=True)
    weights = inside + 2.0 * core
    weights = (share * weights / weights.sum(dim=1, keepdim=True))[box, patch]
    corners = geometry.decode(shapes[owners[box], patch], centres[patch])
    return ranking + presence + BOX_WEIGHT * (weights * geometry.box_loss(corners, truths[box])).sum()
