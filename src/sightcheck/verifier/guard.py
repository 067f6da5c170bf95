"""The verifier that guards an agent, and how a name becomes one."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json
from sightcheck.core.model_names import is_registered, resolve, verifier_digest
from sightcheck.core.samples import Question
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.opening import open_chat_model
from sightcheck.verifier.chat.frames import frame_of
from sightcheck.verifier.chat.judge import ChatJudge
from sightcheck.verifier.given import GivenPicture, questions_about, with_sizes
from sightcheck.verifier.verdict import FALLBACK, Verdict

ASKED_FRAME = "0-1000"
NO_WORKSPACE = "There is no workspace here with a trained verifier"
WORDLESS = "idefics3"  # SmolVLM is too small to answer in JSON, so its Yes is weighed against its No


class Guard(Protocol):
    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        """A verdict for each claim, about the pictures taken together."""


@dataclass(frozen=True)
class NamedGuard:
    judge: Callable[[Sequence[Question]], list[Verdict]]
    identity: dict[str, str]  # what decides its verdicts; it holds no secret

    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        questions = questions_about(images, claims)
        return with_sizes(self.judge(questions), questions)


def open_guard(
    name: str | os.PathLike[str] | None = None, url: str | None = None, frame: str | None = None
) -> NamedGuard:
    """`name` is a saved or registered verifier, a hub id, or a name at `url`.

    `frame` is what a chat model writes its boxes in.
    """
    if name is None and url is None and not (paths.VERIFIER.exists() or paths.in_workspace()):
        return _untrained(ModelParams().name, NO_WORKSPACE)
    name = os.fspath(paths.VERIFIER if name is None else name)
    if is_registered(name) or Path(name) == paths.VERIFIER or Path(name, "verifier.json").is_file():
        if frame:
            raise InputError("A frame is for chat models. A verifier is asked as it was trained.")
        return _trained(name, url)
    if url is None and "://" not in name and _model_type(name) == WORDLESS:
        return _untrained(name, f"{name} is not a trained verifier")
    model = open_chat_model(name, url, "verifier")
    known = frame_of(name, url, frame or (ASKED_FRAME if url else None))
    return NamedGuard(ChatJudge(model, known).judge, model.identity | {"frame": known.name if known else ""})


def guard_wanted(name: object, url: str | None = None, choice: bool | None = None) -> bool:
    """Where an agent can do without a guard, naming one asks for it, unless a `choice` overrules that."""
    return bool(name or url) if choice is None else choice


def open_optional_guard(
    name: str | None, url: str | None, frame: str | None = None, choice: bool | None = None
) -> NamedGuard | None:
    return open_guard(name, url, frame) if guard_wanted(name, url, choice) else None


def _trained(name: str, url: str | None) -> NamedGuard:
    from sightcheck.verifier.verifier import Verifier  # an endpoint needs no torch

    # An alias may move, so the identity and the weights come from one look-up.
    folder, version = resolve(name)
    served_name = version.served_name if version else None
    verifier = Verifier.load(folder, base_url=url, served_name=served_name)
    return NamedGuard(verifier.judge, {"name": name, "weights": verifier_digest(folder)})


def _untrained(name: str, cause: str) -> NamedGuard:
    from sightcheck.models.backbone import load_backbone
    from sightcheck.verifier.base import BaseJudge
    from sightcheck.verifier.calibration import confidence

    backbone = load_backbone(ModelParams(name=name))
    base, notice = BaseJudge(backbone, None), FALLBACK.format(cause=cause)

    def judge(questions: Sequence[Question]) -> list[Verdict]:
        return [Verdict(bool(a.ok), confidence(a.log_odds), notice=notice) for a in base.answer(questions)]

    return NamedGuard(judge, {"name": name, "weights": backbone.fingerprint})


def _model_type(name: str) -> str:
    from sightcheck.models.backbone import model_folder

    config = model_folder(ModelParams(name=name)) / "config.json"
    try:
        return str(read_json(config)["model_type"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{name}: neither a verifier (verifier.json) nor a model (config.json).") from None
