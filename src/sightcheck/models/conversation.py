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
Schemas = Schema | Sequence[Schema | None] | None  # for all conversations, or for each


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool  # at the token limit; it is still the model's answer
    prompt_tokens: int  # both are 0 from a server that does not count
    completion_tokens: int
    image_tokens: int = 0  # those of the prompt that are pictures; few servers count them
    fault: str = ""  # how the text breaks its schema, which only an endpoint's can


class ChatModel(Protocol):
    batch_size: int  # conversations that are best given to one call
    concurrency: int  # calls that may run at once
    identity: dict[str, str]  # what decides its answers; it holds no secret

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schemas = None
    ) -> list[Completion]:
        """The greedy reply to each, in order, or a SampleError.

        A reply is held to `schema`, except at some endpoints. No model sees it, so the prompt must ask too.
        """

    def chance_of_yes(self, conversations: Sequence[Conversation]) -> list[tuple[float, Completion]]:
        """How likely each reply is to start with yes rather than no, and what asking cost.

        An endpoint without log-probabilities gives 1 or 0 by its word, and 0.5 if it says neither.
        """


def each_schema(schema: Schemas, count: int) -> Sequence[Schema | None]:
    return schema if isinstance(schema, Sequence) else [schema] * count


def as_parts(message: Message, show: Callable[[Picture], dict[str, Any]]) -> list[dict[str, Any]]:
    """The content list that chat templates and endpoints share. They differ in how they `show` a picture."""
    return [{"type": "text", "text": part} if isinstance(part, str) else show(part) for part in message.parts]


def token_counts(rows: Collection[Mapping[str, Any]]) -> dict[str, int]:
    """Totals over a run's rows, each of which holds a completion's fields."""
    return {key: sum(row[key] for row in rows) for key in ("prompt_tokens", "completion_tokens", "cut_off")}
