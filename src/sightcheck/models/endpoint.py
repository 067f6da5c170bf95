"""A chat model at an OpenAI-compatible endpoint. Whatever goes wrong there is an error, never an answer."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError, ReadTimeoutError, SSLError

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.pictures import Picture, data_url, open_picture
from sightcheck.core.privacy import is_plain_address
from sightcheck.core.progress import say
from sightcheck.core.threads import as_finished
from sightcheck.models.connection import Connection
from sightcheck.models.conversation import Completion, Conversation, Message, Schema, as_parts
from sightcheck.models.endpoint_replies import read_reply
from sightcheck.models.pacing import Gate, asked_wait, back_off

ROUTE = "/chat/completions"
TRIES, SLOW_TRIES = 8, 3
LONGEST_WAIT, NOTICEABLE_WAIT = 900, 5
_SCHEMA_REFUSED = re.compile("response.format|json.schema|grammar", re.IGNORECASE)


class EndpointError(SampleError):
    pass


@dataclass(frozen=True, slots=True)
class _Setback:
    cause: str
    tries: int = TRIES  # in all
    stops_run: bool = False  # once the tries are spent
    busy: bool = False  # the server is over its limit, so every thread waits
    wait: float = 0


class Endpoint:
    batch_size = 1

    def __init__(self, name: str, base_url: str, key_variable: str, concurrency: int, timeout: float) -> None:
        if not (is_plain_address(base_url) and _parses(base_url)):
            raise InputError(
                "An endpoint's address looks like http://127.0.0.1:8000/v1, with no password and no query. "
                f"Put its key in {key_variable}."
            )
        url = base_url.rstrip("/").removesuffix(ROUTE)
        self.concurrency, self.identity = concurrency, {"name": name, "url": url}
        self._name, self._key_variable, self._timeout = name, key_variable, timeout
        self._connection = Connection(url, key_variable, concurrency, timeout)
        self._gate, self._answers, self._announced_until = Gate(), 0, 0.0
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
        failures, answers = 0, self._answers
        while True:
            self._gate.wait()
            body: dict[str, Any] = {"model": self._name, "messages": messages, self._limit_field: max_tokens}
            if schema and self._takes_schemas:
                form = {"name": "reply", "schema": schema, "strict": True}
                body["response_format"] = {"type": "json_schema", "json_schema": form}
            outcome = self._try(body | self._sampling)
            if isinstance(outcome, Completion):
                self._answers += 1
                return outcome
            # Losing a turn to other threads at a rate limit is no fault of this request.
            if not (outcome.busy and self._answers > answers and failures):
                failures += 1
            answers = self._answers
            if failures >= outcome.tries:
                tried = f"after {failures} tries, " if failures > 1 else ""
                raise EndpointError(self._about(tried + outcome.cause), outcome.stops_run)
            self._pause(outcome, max(outcome.wait, back_off(failures)))

    def _pause(self, setback: _Setback, seconds: float) -> None:
        if setback.busy:
            self._gate.close_for(seconds)
        if seconds >= NOTICEABLE_WAIT and time.monotonic() >= self._announced_until:
            self._announced_until = time.monotonic() + seconds  # one notice serves every thread
            say(f"Trying again in {seconds:.0f} s. {self._about(setback.cause)}")
        if not setback.busy:
            time.sleep(seconds)

    def _try(self, body: dict[str, Any]) -> Completion | _Setback:
        try:
            response = self._connection.request("POST", ROUTE, body)
        except (ConnectTimeoutError, SSLError) as error:  # the first includes refusals and unknown hosts
            # A server that has answered may be restarting. One that never has is more likely mistyped.
            tries = TRIES if self._answers else SLOW_TRIES
            return _Setback(f"no connection ({error.__cause__ or error}). Is it up?", tries, stops_run=True)
        except ReadTimeoutError:
            cause = f"no answer in {self._timeout:g} s. If it is only slow, raise the time-out."
            return _Setback(cause, SLOW_TRIES, stops_run=not self._answers)
        except HTTPError as error:
            return _Setback(f"the connection broke ({error}).")
        if response.status == 200 and (completion := read_reply(response.data)):
            return completion
        return self._setback(response, body)

    def _setback(self, response: urllib3.BaseHTTPResponse, body: dict[str, Any]) -> _Setback:
        status, said = response.status, response.data.decode(errors="replace")

        def cause(advice: str = "") -> str:
            return f"status {status}{' with no answer' * (status == 200)}. {advice}It said: {said}"

        if status in (401, 403):
            return _Setback(cause(f"Set {self._key_variable} to its key. "), 1, stops_run=True)
        if status in (404, 405) or 300 <= status < 400:
            advice = "Check the model's name and the address, which usually ends in /v1. "
            return _Setback(cause(advice), 1, stops_run=True)
        if status in (400, 422) and "response_format" in body and _SCHEMA_REFUSED.search(said):
            self._takes_schemas = False
            return _Setback(cause())
        if status == 400 and self._adapt(said, body):
            return _Setback(cause())
        if 400 <= status < 500 and status not in (408, 409, 429):
            return _Setback(cause(), 1)
        wait = asked_wait(response)
        if wait > LONGEST_WAIT:
            return _Setback(cause(f"It asks for a wait of {wait / 60:,.0f} minutes. "), 1, stops_run=True)
        return _Setback(cause(), stops_run=status == 429, busy=status in (429, 503) or wait > 0, wait=wait)

    def _adapt(self, said: str, body: dict[str, Any]) -> bool:
        """OpenAI's reasoning models refuse two fields that every other server needs."""
        if "max_tokens" in body and "Use 'max_completion_tokens'" in said:
            self._limit_field = "max_completion_tokens"
            return True
        if "temperature" in body and "Unsupported" in said and "'temperature'" in said:
            if self._sampling:
                self._sampling = {}
                say(self._about("it refuses temperature 0, so its answers are sampled, not greedy."))
            return True
        return False

    def _about(self, cause: str) -> str:
        return f"{self._name} at {self._connection.url}: {self._connection.quotable(cause)}"


def _parses(url: str) -> bool:
    try:
        return bool(urllib3.util.parse_url(url).host)
    except LocationParseError:
        return False


def _as_json(message: Message) -> dict[str, Any]:
    def show(picture: Picture) -> dict[str, Any]:
        url = data_url(open_picture(picture), "JPEG", quality=95, subsampling=0)
        return {"type": "image_url", "image_url": {"url": url}}

    # Text-only servers take nothing but a string.
    return {"role": message.role, "content": message.only_text or as_parts(message, show)}
