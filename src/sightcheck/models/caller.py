"""Requests to a model at an endpoint, tried again while that may help."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, LocationParseError, ReadTimeoutError, SSLError

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.privacy import is_plain_address
from sightcheck.core.progress import say
from sightcheck.models.connection import Connection, ReplyTooLong
from sightcheck.models.pacing import Gate, asked_wait, back_off

T = TypeVar("T")
Body = dict[str, Any]
TRIES, SLOW_TRIES = 8, 3
LONGEST_WAIT, NOTICEABLE_WAIT = 900, 5
TOKENIZER_IN_USE = "Already borrowed"  # vLLM gives this as a 400 when two requests meet in its tokenizer
# These come with a status that invites another try, such as 429 or 200, but none can succeed.
_ENDS_RUN = re.compile("billing_hard_limit|model_not_found")
_ENDS_REQUEST = re.compile(r'Request too large for|"finish_reason"\s*:\s*"content_filter')


class EndpointError(SampleError):
    pass


@dataclass(frozen=True)
class Call(Generic[T]):
    route: str
    body: Callable[[], Body]  # made afresh for each try
    read: Callable[[urllib3.BaseHTTPResponse], T | None]  # None unless the reply holds the answer
    adapt: Callable[[str, Body], bool]  # given a refusal's text: whether the next body will be another
    form: bool = False  # multipart, not JSON
    most_bytes: int | None = None  # of the reply


@dataclass(frozen=True, slots=True)
class _Setback:
    cause: str
    tries: int = TRIES  # in all
    stops_run: bool = False  # once the tries are spent
    busy: bool = False  # the server is over its limit, so every thread waits
    wait: float = 0


class Caller:
    def __init__(self, name: str, url: str, key_variable: str, concurrency: int, timeout: float) -> None:
        if not (is_plain_address(url) and _parses(url)):
            raise InputError(
                "An endpoint's address looks like http://127.0.0.1:8000/v1, with no password and no query. "
                f"Put its key in {key_variable}."
            )
        self._name, self._key_variable, self._timeout = name, key_variable, timeout
        self._connection = Connection(url, key_variable, concurrency, timeout)
        self._gate, self._answers, self._announced_until = Gate(), 0, 0.0

    def ask(self, call: Call[T]) -> T:
        failures, answers = 0, self._answers
        while True:
            self._gate.wait()
            outcome = self._try(call, call.body())
            if not isinstance(outcome, _Setback):
                self._answers += 1
                return outcome
            # Losing a turn to other threads at a rate limit is no fault of this request.
            if not (outcome.busy and self._answers > answers and failures):
                failures += 1
            answers = self._answers
            if failures >= outcome.tries:
                tried = f"after {failures} tries, " if failures > 1 else ""
                raise EndpointError(self.about(tried + outcome.cause), outcome.stops_run)
            self._pause(outcome, max(outcome.wait, back_off(failures)))

    def _pause(self, setback: _Setback, seconds: float) -> None:
        if setback.busy:
            self._gate.close_for(seconds)
        if seconds >= NOTICEABLE_WAIT and time.monotonic() >= self._announced_until:
            self._announced_until = time.monotonic() + seconds  # one notice serves every thread
            say(f"Trying again in {seconds:.0f} s. {self.about(setback.cause)}")
        if not setback.busy:
            time.sleep(seconds)

    def _try(self, call: Call[T], body: Body) -> T | _Setback:
        try:
            response = self._connection.request("POST", call.route, body, call.form, call.most_bytes)
        except ReplyTooLong as error:
            return _Setback(str(error), 1)
        except (ConnectTimeoutError, SSLError) as error:  # the first includes refusals and unknown hosts
            # A server that has answered may be restarting. One that never has is more likely mistyped.
            tries = TRIES if self._answers else SLOW_TRIES
            return _Setback(f"no connection ({error.__cause__ or error}). Is it up?", tries, stops_run=True)
        except ReadTimeoutError:
            cause = f"no answer in {self._timeout:g} s. If it is only slow, raise the time-out."
            return _Setback(cause, SLOW_TRIES, stops_run=not self._answers)
        except HTTPError as error:
            return _Setback(f"the connection broke ({error}).")
        if (answer := call.read(response)) is not None:
            return answer
        return self._setback(response, call, body)

    def _setback(self, response: urllib3.BaseHTTPResponse, call: Call[T], body: Body) -> _Setback:
        status, said = response.status, response.data.decode(errors="replace")

        def cause(advice: str = "") -> str:
            return f"status {status}{' with no answer' * (status == 200)}. {advice}It said: {said}"

        if status in (400, 403, 422) and call.adapt(said, body):  # OpenAI refuses logprobs with a 403
            return _Setback(cause())
        if status in (401, 403):
            return _Setback(cause(f"Set {self._key_variable} to its key. "), 1, stops_run=True)
        if status in (404, 405) or 300 <= status < 400:
            advice = "Check the model's name and the address, which usually ends in /v1. "
            return _Setback(cause(advice), 1, stops_run=True)
        # Once answers have come, a spent quota is tried like any 429, in case it is only this minute's.
        if status == 402 or _ENDS_RUN.search(said) or ("insufficient_quota" in said and not self._answers):
            return _Setback(cause(), 1, stops_run=True)
        if _ENDS_REQUEST.search(said) or response.headers.get("x-should-retry") == "false":
            return _Setback(cause(), 1)
        if 400 <= status < 500 and status not in (408, 409, 429) and TOKENIZER_IN_USE not in said:
            return _Setback(cause(), 1)
        wait = asked_wait(response)
        if wait > LONGEST_WAIT:
            return _Setback(cause(f"It asks for a wait of {wait / 60:,.0f} minutes. "), 1, stops_run=True)
        return _Setback(cause(), stops_run=status == 429, busy=status in (429, 503) or wait > 0, wait=wait)

    def about(self, cause: str) -> str:
        return f"{self._name} at {self._connection.url}: {self._connection.quotable(cause)}"


def _parses(url: str) -> bool:
    try:
        return bool(urllib3.util.parse_url(url).host)
    except LocationParseError:
        return False
