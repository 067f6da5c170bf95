"""A verifier on disk: verifier.json, the trained weights, and what it knows of its training data."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_folder, write_json
from sightcheck.core.reading.faults import first_fault
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, read_text
from sightcheck.core.samples import Sample
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.models.backbone import load_backbone, locate
from sightcheck.verifier.base import BaseJudge
from sightcheck.verifier.calibration import Calibration, calibrate
from sightcheck.verifier.exposure import Exposure
from sightcheck.verifier.familiarity import Familiarity
from sightcheck.verifier.policies import load_weights, make_policy
from sightcheck.verifier.policy import Policy
from sightcheck.verifier.syllabus import Syllabus

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, PICTURES = "verifier.json", "weights.safetensors", "pictures.safetensors"
MOST_KNOWN_PICTURES = 1024
# A head this accurate gains too little from the base model to pay for a second pass over each picture.
SELF_RELIANT_ACCURACY = 0.8


class Description(BaseModel, frozen=True):
    format_version: int
    model: ModelParams
    policy: PolicyParams
    calibration: Calibration
    familiar_distance: float
    syllabus: Syllabus | None  # of a head; a language model reads any claim


@dataclass(frozen=True, slots=True)
class Saved:
    description: Description
    policy: Policy
    familiarity: Familiarity


def save_verifier(
    folder: Path,
    policy: Policy,
    model: ModelParams,
    params: PolicyParams,
    train: Sequence[Sample],
    val: Sequence[Sample],
    cache: Path | None = None,
    start: Path | None = None,
) -> None:
    """Calibrate on the validation samples, and replace `folder` in one move.

    `start` is the saved verifier that training began from.
    """
    files = locate(model)
    questions, labels = [sample.question for sample in val], [sample.label for sample in val]
    answers = policy.answer(questions)
    right = sum(answer.ok == label for answer, label in zip(answers, labels, strict=True))
    base = None
    if params.kind == "head" and right < SELF_RELIANT_ACCURACY * len(val):
        base = [answer.log_odds for answer in BaseJudge(load_backbone(model), cache).answer(questions)]
    familiarity = Familiarity.fit(_summaries(policy, train), _summaries(policy, val))
    # The machine that loads it chooses its own device.
    loading = {"device": "auto"}
    if params.kind == "tokens" and params.tokens.weights == "all" and files.dtype == torch.float32:
        loading["dtype"] = "float32"  # `auto` could round away what was learnt
    description = Description(
        format_version=FORMAT_VERSION,
        model=files.pinned.model_copy(update=loading),
        policy=params,
        calibration=calibrate(labels, [answer.log_odds for answer in answers], base),
        familiar_distance=familiarity.limit,
        syllabus=Syllabus.of(sample.claim for sample in train) if params.kind == "head" else None,
    )
    with atomic_folder(folder) as draft:
        write_json(draft / DESCRIPTION, description.model_dump(mode="json"))
        save_file(
            {name: t.detach().cpu().contiguous() for name, t in policy.weights().items()}, draft / WEIGHTS
        )
        save_file({"known": familiarity.known.cpu()}, draft / PICTURES)
        for name in (WEIGHTS, PICTURES):  # written private, but a server may run as another user
            shutil.copymode(draft / DESCRIPTION, draft / name)
        earlier = Exposure.read(start) if start else Exposure.of([], [])
        if earlier:  # or else part of what it has seen is unknown
            Exposure.of(train, val, earlier.seen).write(draft)


def load_saved(folder: Path, cache: Path | None) -> Saved:
    description = read_description(folder)
    weights, familiarity = _tensors(folder / WEIGHTS), read_familiarity(folder, description)
    policy = make_policy(description.model, description.policy, cache, seed=0)
    try:
        load_weights(policy, weights)
    except InputError as error:
        raise InputError(f"{folder / WEIGHTS}: {error}") from None
    return Saved(description, policy, familiarity)


def read_familiarity(folder: Path, description: Description) -> Familiarity:
    return Familiarity(_tensors(folder / PICTURES)["known"], description.familiar_distance)


def load_policy(folder: Path, cache: Path | None) -> Policy:
    return load_saved(folder, cache).policy


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION
    if not path.is_file():
        raise InputError(
            f"{folder}: no verifier here ({DESCRIPTION} is missing). `sightcheck run` trains one. "
            "Name another with --model, or for an agent with --verifier."
        )
    try:
        fields = parse_json(read_text(path, MAX_SMALL_FILE_BYTES), path)
        if isinstance(fields, dict) and fields.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer sightcheck. Upgrade to read it.")
        return Description.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}.") from None


def _tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: missing or damaged ({error}).") from None


def _summaries(policy: Policy, samples: Sequence[Sample]) -> Tensor:
    """Of one picture from each source photo."""
    pictures = list({sample.group: sample.images[0] for sample in samples}.values())
    return policy.summarise(pictures[:: 1 + len(pictures) // (MOST_KNOWN_PICTURES + 1)])
