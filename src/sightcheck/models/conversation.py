"""One way to talk to any chat model, local or at an endpoint."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from sightcheck.core.pictures import Picture


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: Sequence[str | Picture]  # a string is always text, never a file's name

    @property
    def only_text(self) -> str | None:
        """All of it as one string, unless it holds a picture."""
        texts = [part for part in self.parts if isinstance(part, str)]
        return "".join(texts) if len(texts) == len(self.parts) else None


Conversation = Sequence[Message]
Schema = Mapping[str, Any]  # a JSON Schema


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool  # at the token limit; it is still the model's answer
    prompt_tokens: int  # both are 0 from a server that does not count
    completion_tokens: int


class ChatModel(Protocol):
    batch_size: int  # conversations that are best given to one call
    concurrency: int  # calls that may run at once
    identity: dict[str, str]  # what decides its answers; it holds no secret

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schema | None = None
    ) -> list[Completion]:
        """The greedy reply to each, in order, or a SampleError.

        Only some endpoints hold a reply to `schema`, so the prompt must ask for it too.
        """


def as_parts(message: Message, show: Callable[[Picture], dict[str, Any]]) -> list[dict[str, Any]]:
    """The content list that chat templates and endpoints share. They differ in how they `show` a picture."""
    return [{"type": "text", "text": part} if isinstance(part, str) else show(part) for part in message.parts]


def token_counts(rows: Collection[Mapping[str, Any]]) -> dict[str, int]:
    """Totals over a run's rows, each of which holds a completion's fields."""
    return {key: sum(row[key] for row in rows) for key in ("prompt_tokens", "completion_tokens", "cut_off")}
