"""From a model's name, and perhaps an address, to a chat model."""

from typing import Any, Literal

from sightcheck.core.errors import InputError
from sightcheck.models.conversation import ChatModel
from sightcheck.models.endpoint import Endpoint

Role = Literal["model", "verifier", "judge", "planner", "inspector", "fallback"]
REQUESTS, BATCH_SIZE, MOST_AT_ONCE = 8, 8, 1024
SMALLEST_PICTURE = 64
TIMEOUT = 300.0
THOUGHT_TOKENS = 2048  # only at an endpoint: a small local model would fill them, for minutes


def open_chat_model(
    name: str,
    base_url: str | None = None,
    role: Role = "model",
    at_once: int | None = None,
    timeout: float = TIMEOUT,
    picture_size: int | None = None,
    disk_cache: bool = True,
) -> ChatModel:
    """`at_once` is the number of requests at an endpoint, or the size of a local model's batch.

    A picture is scaled down to about `picture_size` pixels a side. Without it, the model's own size holds.
    With `disk_cache`, a local model keeps pictures' features in the user's cache folder.
    """
    if picture_size is not None and picture_size < SMALLEST_PICTURE:
        raise InputError(f"A picture size of {picture_size}: give at least {SMALLEST_PICTURE} pixels.")
    if at_once is not None and not 1 <= at_once <= MOST_AT_ONCE:
        raise InputError(f"{at_once} samples at once: give a number from 1 to {MOST_AT_ONCE}.")
    if not 0 < timeout <= 86_400:
        raise InputError(f"A time-out of {timeout} seconds: give more than 0, and at most a day.")
    if "://" in name:  # not quoted, since it may hold a password
        raise InputError(f"The {role}'s name is an address. Give the name and the address apart.")
    if base_url is not None:
        key_variable = f"SIGHTCHECK_{role.upper()}_API_KEY"
        return Endpoint(name, base_url, key_variable, at_once or REQUESTS, timeout, picture_size)
    from sightcheck.models.local import LocalModel  # imports torch

    return LocalModel(name, at_once or BATCH_SIZE, picture_size, disk_cache)


def require_name(option: str, name: str | None, url: str | None) -> None:
    if url is not None and not name:
        raise InputError(f"--{option}-url needs --{option}, the model's name at that address.")


def open_planning_model(name: str | None, url: str | None, **options: Any) -> ChatModel | None:
    """None stands for an agent's own rules. The options are `open_chat_model`'s."""
    require_name("planner", name, url)
    return None if name is None else open_chat_model(name, url, "planner", **options)
