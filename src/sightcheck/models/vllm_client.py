"""Requests to a vLLM server. Whatever goes wrong there is an error, never an answer."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import urllib3
from pydantic import BaseModel, FiniteFloat, ValidationError

from sightcheck.core.errors import SightcheckError
from sightcheck.core.pictures import Picture, data_url
from sightcheck.models.caller import TOKENIZER_IN_USE, TRIES
from sightcheck.models.chat import Chat
from sightcheck.models.connection import Connection
from sightcheck.models.pacing import back_off

KEY_VARIABLE = "VLLM_API_KEY"
CHAT, MODELS = "/v1/chat/completions", "/v1/models"
NEVER = -100  # the lowest bias that the server takes
# The model's own generation config would otherwise reshape the distribution.
WHOLE_DISTRIBUTION = {"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}
RETRIES = urllib3.Retry(
    total=3,
    read=1,
    redirect=False,
    backoff_factor=0.5,
    allowed_methods=None,
    status_forcelist=(429, 502, 503, 504),
    raise_on_status=False,
)


@dataclass(frozen=True, slots=True)
class Drawn:
    tokens: tuple[int, ...]
    log_probs: tuple[float, ...]
    first_choices: dict[str, float]  # the likeliest first tokens, where `top_logprobs` asked for them


class _Rival(BaseModel):
    token: str
    logprob: FiniteFloat


class _Token(BaseModel):
    logprob: FiniteFloat
    top_logprobs: list[_Rival] = []


class _Logprobs(BaseModel):
    content: list[_Token]


class _Choice(BaseModel):
    token_ids: list[int]
    logprobs: _Logprobs


class _Completion(BaseModel):
    prompt_token_ids: list[int]
    choices: list[_Choice]


class _Model(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Model]


class VllmClient:
    advice: ClassVar[Mapping[tuple[str, int], str]] = {}  # what a route's status usually means

    def __init__(self, url: str, at_once: int, timeout: float) -> None:
        url = url.rstrip("/").removesuffix("/v1")
        self._connection = Connection(url, KEY_VARIABLE, at_once, timeout, RETRIES)

    def failure(self, cause: str) -> SightcheckError:
        return SightcheckError(f"vLLM at {self._connection.url}: {self._connection.quotable(cause)}")

    def post(self, route: str, body: Mapping[str, Any]) -> bytes:
        return self._request("POST", route, body)

    def served_names(self) -> list[str]:
        try:
            return [model.id for model in _Models.model_validate_json(self._request("GET", MODELS)).data]
        except ValidationError:
            raise self.failure(f"{MODELS} did not list its models.") from None

    def complete(
        self, messages: list[dict[str, Any]], count: int, **options: Any
    ) -> tuple[list[int], list[Drawn]]:
        """The prompt's tokens as the server read them, and `count` continuations."""
        body = {
            "messages": messages,
            "n": count,
            "logprobs": True,
            "return_token_ids": True,
            "add_special_tokens": False,
            "skip_special_tokens": False,
        }
        data = self.post(CHAT, body | WHOLE_DISTRIBUTION | options)
        try:
            completion = _Completion.model_validate_json(data)
        except ValidationError:
            said = data.decode(errors="replace")
            raise self.failure(f"it gave no token ids and log-probabilities. It said: {said}") from None
        drawn = [
            Drawn(
                tuple(choice.token_ids),
                tuple(token.logprob for token in choice.logprobs.content),
                {
                    one.token: one.logprob
                    for first in choice.logprobs.content[:1]
                    for one in first.top_logprobs
                },
            )
            for choice in completion.choices
        ]
        if len(drawn) != count or not all(0 < len(each.tokens) == len(each.log_probs) for each in drawn):
            raise self.failure(f"it did not give {count} answers with a log-probability for each token.")
        return completion.prompt_token_ids, drawn

    def _request(
        self, method: str, route: str, body: Mapping[str, Any] | None = None, tries: int = 1
    ) -> bytes:
        try:
            response = self._connection.request(method, route, body)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise self.failure(f"no answer to {route} ({cause}). Is the server up?") from None
        if response.status == 200:
            return response.data
        said = response.data.decode(errors="replace")
        if TOKENIZER_IN_USE in said and tries < TRIES:
            time.sleep(back_off(tries))
            return self._request(method, route, body, tries + 1)
        advice = self.advice.get((route, response.status), "")
        if response.status in (401, 403):
            advice = f"Set {KEY_VARIABLE} to its key. "
        elif "context length" in said or "maximum model length" in said:
            advice = "Raise its --max-model-len. "
        raise self.failure(f"{route} gave status {response.status}. {advice}It said: {said}")


def picture_part(url: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": url}}


def picture_url(chat: Chat, picture: Picture, size: int) -> str:
    """Resized here and sent without loss, so that both sides see the same pixels."""
    return data_url(chat.family.resized(picture, size), "PNG", compress_level=1)


def decoding_options(chat: Chat, size: int) -> dict[str, Any]:
    """With these the server reads pictures, bans tokens and ends a reply as the local sampler does."""
    return {
        "logit_bias": dict.fromkeys(map(str, chat.media_tokens), NEVER),
        "stop_token_ids": [chat.end_token],
        "ignore_eos": True,
        "mm_processor_kwargs": chat.family.processor_settings(size) | {"do_resize": False},
    }
