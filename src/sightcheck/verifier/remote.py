"""A `tokens` verifier whose language model runs in vLLM. This process holds the vision tower alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from torch import Tensor

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import verifier_digest
from sightcheck.core.pictures import Picture
from sightcheck.core.privacy import is_plain_address
from sightcheck.core.samples import Question
from sightcheck.models.backbone import load_backbone
from sightcheck.models.chat import Chat
from sightcheck.models.families.known import family_of
from sightcheck.models.vllm_client import (
    KEY_VARIABLE,
    Drawn,
    VllmClient,
    decoding_options,
    picture_part,
    picture_url,
)
from sightcheck.verifier.export.vision_size import exported_size
from sightcheck.verifier.familiarity import Familiarity
from sightcheck.verifier.policy import Answer
from sightcheck.verifier.saving import Description, read_description, read_familiarity
from sightcheck.verifier.tokens.parsing import END_OF_THOUGHT
from sightcheck.verifier.tokens.prompts import Prompts, Task

AT_ONCE, TIMEOUT, PING_TIMEOUT = 32, 120.0, 5.0
TOP_LOGPROBS = 20  # the most that vLLM gives by default
Messages = list[dict[str, Any]]


class RemotePolicy:
    """It answers as `TokensPolicy` does, through the export that vLLM serves under `name`."""

    def __init__(self, description: Description, url: str, name: str, cache: Path | None) -> None:
        self._params, self._name = description.policy, name
        if not is_plain_address(url):
            raise InputError(
                "vLLM's address looks like http://127.0.0.1:8000/v1, with no password and no query. "
                f"Put its key in {KEY_VARIABLE}."
            )
        self._client, self._watcher = VllmClient(url, AT_ONCE, TIMEOUT), VllmClient(url, 4, PING_TIMEOUT)
        self.ping()
        backbone, size = load_backbone(description.model, speaks=False), self._params.picture_size
        # Any other size would stop the server's engine.
        if exported_size(backbone.model, size) not in (None, size):
            raise InputError(f"vLLM cannot run this verifier: its picture size, {size}, is no power of two.")
        self._chat = Chat(family_of(backbone), size, cache)
        self._prompts = Prompts(self._chat, self._params)

    def ping(self) -> None:
        if self._name not in (names := self._watcher.served_names()):
            raise self._watcher.failure(
                f"it does not serve {self._name}. Write this verifier with `sightcheck export --out DIR`, "
                f"and run `vllm serve DIR --served-model-name {self._name}`. It serves {', '.join(names)}."
            )

    def summarise(self, pictures: Sequence[Picture]) -> Tensor:
        return self._chat.summarise(pictures)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        questions = [replace(q, claim=self._chat.without_markup(q.claim)) for q in questions]
        keys = [[self._chat.features.key(picture) for picture in q.pictures] for q in questions]
        urls: dict[str, str] = {}
        for question, own in zip(questions, keys, strict=True):
            for picture, key in zip(question.pictures, own, strict=True):
                if key not in urls:
                    urls[key] = picture_url(self._chat, picture, self._params.picture_size)
        tasks = [self._prompts.task(question) for question in questions]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(pool.map(self._answer, questions, tasks, ([urls[k] for k in own] for own in keys)))

    def _answer(self, question: Question, task: Task, pictures: list[str]) -> Answer:
        text, instruction = self._prompts.wording(question)
        messages: Messages = [
            {"role": "system", "content": [{"type": "text", "text": instruction}]},
            {"role": "user", "content": [*map(picture_part, pictures), {"type": "text", "text": text}]},
        ]
        room, thinking = self._params.tokens.max_new_tokens, self._prompts.thinking
        begun = () if thinking else task.opening
        read, drawn = self._go_on(messages, begun, room)
        if read != (own := self._chat.as_read(task.prompt)):
            raise self._client.failure(
                f"it read a prompt as {len(read)} tokens that are not the verifier's {len(own)}. "
                "It must serve this verifier's export, with no --chat-template."
            )
        tokens = drawn.tokens
        if thinking:
            if len(tokens) == room or tokens[-1] == self._chat.end_token:
                return self._prompts.parse(task, tokens)
            begun = tokens + task.opening
            _, drawn = self._go_on(messages, begun, room - len(tokens))
            tokens = begun + drawn.tokens
        answer = self._prompts.parse(task, tokens)
        if task.given_false or answer.ok is None:
            return answer
        verdicts = self._prompts.true[0], self._prompts.false[0]
        true, false = (self._log_prob(token, drawn, messages, begun) for token in verdicts)
        return replace(answer, log_odds=true - false)

    def _go_on(
        self, messages: Messages, begun: tuple[int, ...], room: int, **more: Any
    ) -> tuple[list[int], Drawn]:
        """Go on from the start of an answer. With none, write a thought."""
        options = decoding_options(self._chat, self._params.picture_size) | {"stop": [END_OF_THOUGHT]}
        if begun:
            # The chat template puts the family's own space before it.
            start = self._chat.text(begun).removeprefix(self._chat.family.markup.reply_space)
            start = start.replace(self._chat.family.markup.picture_slot, "")
            messages = [*messages, {"role": "assistant", "content": [{"type": "text", "text": start}]}]
            options |= {"stop": [], "continue_final_message": True, "add_generation_prompt": False}
        read, [drawn] = self._client.complete(
            messages,
            1,
            model=self._name,  # so a server that has been given other weights since refuses
            temperature=0.0,
            max_tokens=room,
            top_logprobs=TOP_LOGPROBS,
            return_tokens_as_token_ids=True,
            **options | more,
        )
        closed = not begun and END_OF_THOUGHT in self._chat.text(drawn.tokens)
        if not (len(drawn.tokens) == room or drawn.tokens[-1] == self._chat.end_token or closed):
            raise self._client.failure("it ended an answer early. Raise its --max-model-len.")
        if f"token_id:{drawn.tokens[0]}" not in drawn.first_choices:
            raise self._client.failure("it did not give the likeliest tokens by their ids.")
        return read, drawn

    def _log_prob(self, token: int, drawn: Drawn, messages: Messages, begun: tuple[int, ...]) -> float:
        """Of a first token. A sure model leaves the other verdict out of the likeliest, so that is forced."""
        if (listed := drawn.first_choices.get(f"token_id:{token}")) is not None:
            return listed
        _, forced = self._go_on(messages, begun, 1, allowed_token_ids=[token])
        if forced.log_probs[0] == 0:
            raise self._client.failure("it gives processed log-probabilities. Leave out --logprobs-mode.")
        return forced.log_probs[0]


@dataclass(frozen=True, slots=True)
class Remote:
    """What `Saved` is to a verifier that runs here."""

    description: Description
    policy: RemotePolicy
    familiarity: Familiarity


def load_remote(folder: Path, url: str, name: str | None, cache: Path | None) -> Remote:
    """With no name given, it follows from the weights, so that a retrained folder needs a new export."""
    description = read_description(folder)
    if description.policy.kind != "tokens":
        raise InputError(
            f"{folder}: a `head` verifier is not a language model, so vLLM cannot run it. "
            "Leave out --base-url, or train one with `sightcheck run --set policy.kind=tokens`."
        )
    familiarity = read_familiarity(folder, description)
    name = name or f"verifier-{verifier_digest(folder)[:12]}"
    return Remote(description, RemotePolicy(description, url, name, cache), familiarity)
