"""A chat model at an OpenAI-compatible endpoint. Whatever goes wrong there is an error, never an answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from sightcheck.core.pictures import Picture, data_url, picture_key, scaled_down
from sightcheck.core.progress import say
from sightcheck.core.threads import as_finished
from sightcheck.models.caller import Call, Caller, EndpointError
from sightcheck.models.conversation import (
    Completion,
    Conversation,
    Message,
    Schema,
    Schemas,
    as_parts,
    each_schema,
)
from sightcheck.models.endpoint_replies import read_reply, read_yes_chance
from sightcheck.models.schema_check import BOUNDS, fault_of, without
from sightcheck.models.yes_no import ROOM_TO_THINK, first_word

T = TypeVar("T")
ROUTE = "/chat/completions"
LIKELIEST_TOKENS = 5  # the most that some services give
SENT_PICTURE_BYTES, REPLY_BYTES = 256 << 20, 16 << 20
_SCHEMA_REFUSED = re.compile("response.format|json.schema|grammar", re.IGNORECASE)
_NO_ROOM = re.compile(r"context length|max_\w*tokens.{0,40}(too large|cannot be greater)")
_TOO_MANY_PICTURES = re.compile(r"(at most|too many|up to|maximum( number)? of) (\d+ )?image", re.IGNORECASE)


class Endpoint:
    batch_size = 1

    def __init__(
        self,
        name: str,
        base_url: str,
        key_variable: str,
        concurrency: int,
        timeout: float,
        picture_size: int | None = None,
    ) -> None:
        url = base_url.rstrip("/").removesuffix(ROUTE)
        self.concurrency, self.identity = concurrency, {"name": name, "url": url}
        if picture_size:
            self.identity["picture_size"] = str(picture_size)
        self._caller = Caller(name, url, key_variable, concurrency, timeout)
        self._limit_field, self._sampling = "max_tokens", {"temperature": 0}
        self._takes_schemas, self._took_a_schema, self._gives_odds = True, False, True
        self._refused_bounds: set[str] = set()
        self._told_of_refusal = False

        # An agent sends the same pictures at each turn.
        @cached(LRUCache(SENT_PICTURE_BYTES, getsizeof=len), picture_key, Lock())
        def address(picture: Picture) -> str:
            return data_url(scaled_down(picture, picture_size), "JPEG", quality=95, subsampling=0)

        self._address = address

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schemas = None
    ) -> list[Completion]:
        schemas = each_schema(schema, len(conversations))

        def ask(index: int) -> Completion:
            reply, _ = self._ask(conversations[index], max_tokens, form := schemas[index])
            return replace(reply, fault=fault_of(reply.text, form)) if form else reply

        return self._each(ask, len(conversations))

    def chance_of_yes(self, conversations: Sequence[Conversation]) -> list[tuple[float, Completion]]:
        def ask(index: int) -> tuple[float, Completion]:
            reply, chance = self._ask(conversations[index], ROOM_TO_THINK, odds=True)
            if chance is not None:
                return chance, reply
            if reply.cut_off and reply.completion_tokens <= 1 and first_word(reply.text) is None:
                reply, _ = self._ask(conversations[index], ROOM_TO_THINK)  # it may think first
            word = first_word(reply.text)
            return 0.5 if word is None else float(word), reply

        return self._each(ask, len(conversations))

    def _each(self, ask: Callable[[int], T], count: int) -> list[T]:
        numbered = as_finished(lambda index: (index, ask(index)), range(count), min(self.concurrency, count))
        replies = dict(numbered)
        return [replies[index] for index in range(count)]

    def _ask(
        self, conversation: Conversation, max_tokens: int, schema: Schema | None = None, odds: bool = False
    ) -> tuple[Completion, float | None]:
        messages = [self._as_json(message) for message in conversation]
        left_out: set[str] = set()  # of this request alone

        def body() -> dict[str, Any]:
            fields: dict[str, Any] = {"model": self.identity["name"], "messages": messages}
            if schema and self._takes_schemas:
                form = {"name": "reply", "schema": without(self._refused_bounds, schema), "strict": True}
                fields["response_format"] = {"type": "json_schema", "json_schema": form}
            if odds and self._gives_odds:
                fields |= {"logprobs": True, "top_logprobs": LIKELIEST_TOKENS}
            fields |= {self._limit_field: 1 if "logprobs" in fields else max_tokens} | self._sampling
            return {name: value for name, value in fields.items() if name not in left_out}

        def adapt(said: str, sent: dict[str, Any]) -> bool:
            if "response_format" in sent and _SCHEMA_REFUSED.search(said):
                if not self._drop_bounds(said, str(sent["response_format"])):
                    self._note_refused_schema(said)
                    left_out.add("response_format")
                return True
            if self._limit_field in sent and _NO_ROOM.search(said):
                left_out.add(self._limit_field)  # the server's own is then the lower, and holds by itself
                return True
            return self._adapt(said, sent)

        def read(response: Any) -> tuple[Completion, float | None] | None:
            reply = read_reply(response.status, response.data)
            return (reply, read_yes_chance(response.data) if odds else None) if reply else None

        try:
            answer = self._caller.ask(Call(ROUTE, body, read, adapt, most_bytes=REPLY_BYTES))
        except EndpointError as error:
            if not _TOO_MANY_PICTURES.search(str(error)):
                raise
            count = sum(not isinstance(part, str) for message in conversation for part in message.parts)
            advice = f"The request held {count} pictures. Show fewer, or raise the server's limit"
            raise EndpointError(f"{error} {advice} (vLLM: --limit-mm-per-prompt).") from None
        self._took_a_schema |= "response_format" in body()
        return answer

    def _adapt(self, said: str, body: dict[str, Any]) -> bool:
        """For all later requests too."""
        if "logprobs" in body and "logprobs" in said.lower():
            self._gives_odds = False
            return True
        # OpenAI's reasoning models refuse two fields that every other server needs.
        if "max_tokens" in body and "Use 'max_completion_tokens'" in said:
            self._limit_field = "max_completion_tokens"
            return True
        if "temperature" in body and "Unsupported" in said and "'temperature'" in said:
            if self._sampling:
                self._sampling = {}
                say(self._caller.about("it refuses temperature 0, so its answers are sampled, not greedy."))
            return True
        return False

    def _drop_bounds(self, said: str, sent: str) -> bool:
        refused = {bound for bound in BOUNDS if bound in said and f"'{bound}'" in sent}
        self._refused_bounds = self._refused_bounds | refused
        return bool(refused)

    def _note_refused_schema(self, said: str) -> None:
        """OpenAI refuses some schemas alone, such as one with a quotation mark in an enum."""
        if not (self._took_a_schema or "Invalid schema" in said):
            self._takes_schemas = False
        if not self._told_of_refusal:
            self._told_of_refusal = True
            say(self._caller.about(f"it refuses a schema, so replies are not held to it. It said: {said}"))

    def _as_json(self, message: Message) -> dict[str, Any]:
        def show(picture: Picture) -> dict[str, Any]:
            return {"type": "image_url", "image_url": {"url": self._address(picture)}}

        # Text-only servers take nothing but a string.
        return {"role": message.role, "content": message.only_text or as_parts(message, show)}
