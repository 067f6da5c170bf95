"""From a command's options to the models that help the one that answers."""

from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.inspection.inspector import open_inspection_model
from sightcheck.models.conversation import ChatModel
from sightcheck.verifier.guard import NamedGuard, open_guard


def check_fallback(name: str | None, url: str | None) -> None:
    if url and not name:
        raise InputError("--fallback-url needs --fallback, the name that the endpoint knows the model by.")


def open_fallback(name: str | None, url: str | None, **options: Any) -> ChatModel | None:
    return open_inspection_model(name, url, role="fallback", **options) if name else None


def checks_citations(choice: bool | None, verifier: str | None, url: str | None) -> bool:
    return bool(verifier or url) if choice is None else choice


def open_checker(
    choice: bool | None, verifier: str | None, url: str | None, frame: str | None
) -> NamedGuard | None:
    return open_guard(verifier, url, frame) if checks_citations(choice, verifier, url) else None
