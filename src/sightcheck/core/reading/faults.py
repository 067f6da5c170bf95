"""What pydantic found wrong, in words."""

from collections.abc import Sequence
from typing import Any, Protocol


class Invalid(Protocol):
    """Pydantic's ValidationError, or FastAPI's."""

    def errors(self) -> Sequence[Any]: ...


def first_fault(error: Invalid, whole: str = "") -> str:
    """`place: cause`, without the input that it quotes. `whole` is the place of a fault in no one field."""
    fault = error.errors()[0]
    place = ".".join(str(part)[:60] for part in fault["loc"]) or whole
    return ": ".join(filter(None, (place, fault["msg"].removeprefix("Value error, "))))
