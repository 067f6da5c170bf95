"""A chat model at an OpenAI-compatible endpoint. Whatever goes wrong there is an error, never an answer."""

import re
from collections.abc import Sequence
from typing import Any

from sightcheck.core.pictures import Picture, data_url, open_picture
from sightcheck.core.progress import say
from sightcheck.core.threads import as_finished
from sightcheck.models.caller import Call, Caller
from sightcheck.models.conversation import Completion, Conversation, Message, Schema, as_parts
from sightcheck.models.endpoint_replies import read_reply

ROUTE = "/chat/completions"
_SCHEMA_REFUSED = re.compile("response.format|json.schema|grammar", re.IGNORECASE)


class Endpoint:
    batch_size = 1

    def __init__(self, name: str, base_url: str, key_variable: str, concurrency: int, timeout: float) -> None:
        url = base_url.rstrip("/").removesuffix(ROUTE)
        self.concurrency, self.identity = concurrency, {"name": name, "url": url}
        self._caller = Caller(name, url, key_variable, concurrency, timeout)
        self._limit_field, self._sampling = "max_tokens", {"temperature": 0}
        self._takes_schemas = True

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schema | None = None
    ) -> list[Completion]:
        def ask(index: int) -> tuple[int, Completion]:
            return index, self._ask(
                [_as_json(message) for message in conversations[index]], max_tokens, schema
            )

        indices = range(len(conversations))
        replies = dict(as_finished(ask, indices, min(self.concurrency, len(indices))))
        return [replies[index] for index in indices]

    def _ask(self, messages: list[dict[str, Any]], max_tokens: int, schema: Schema | None) -> Completion:
        def body() -> dict[str, Any]:
            fields: dict[str, Any] = {"model": self.identity["name"], "messages": messages}
            if schema and self._takes_schemas:
                form = {"name": "reply", "schema": schema, "strict": True}
                fields["response_format"] = {"type": "json_schema", "json_schema": form}
            return fields | {self._limit_field: max_tokens} | self._sampling

        call = Call(
            ROUTE,
            body,
            lambda response: read_reply(response.data) if response.status == 200 else None,
            self._adapt,
        )
        return self._caller.ask(call)

    def _adapt(self, said: str, body: dict[str, Any]) -> bool:
        if "response_format" in body and _SCHEMA_REFUSED.search(said):
            self._takes_schemas = False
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


def _as_json(message: Message) -> dict[str, Any]:
    def show(picture: Picture) -> dict[str, Any]:
        url = data_url(open_picture(picture), "JPEG", quality=95, subsampling=0)
        return {"type": "image_url", "image_url": {"url": url}}

    # Text-only servers take nothing but a string.
    return {"role": message.role, "content": message.only_text or as_parts(message, show)}
