"""A question's replies from the server, in the form that the trainer's own sampler gives them."""

from dataclasses import dataclass
from typing import Any

from sightcheck.core.pictures import Picture
from sightcheck.core.samples import Question
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.models.vllm_client import Drawn, decoding_options, picture_url
from sightcheck.training.vllm.server import Server
from sightcheck.verifier.tokens.parsing import END_OF_THOUGHT
from sightcheck.verifier.tokens.policy import TokensPolicy
from sightcheck.verifier.tokens.prompts import Task
from sightcheck.verifier.tokens.sampling import Reply


@dataclass(frozen=True, slots=True)
class Request:
    task: Task
    text: str
    pictures: list[str]


class Replies:
    def __init__(self, server: Server, policy: TokensPolicy, params: PolicyParams) -> None:
        self._server, self._params = server, params
        self._chat, self._prompts = policy.chat, policy.prompts
        family = self._chat.family
        self._vocabulary = len(family.backbone.model.lm_head.weight)
        self._markup = list(family.backbone.tokenizer.get_added_vocab())
        self._options = {
            "temperature": params.tokens.temperature,
            **decoding_options(self._chat, params.picture_size),
        }

    def can_ask(self, question: Question) -> bool:
        """The server would read markup in a claim as markup, where the trainer reads plain text."""
        return not any(token in question.claim for token in self._markup)

    def data_url(self, picture: Picture) -> str:
        return picture_url(self._chat, picture, self._params.picture_size)

    def request(self, question: Question, pictures: list[str]) -> Request:
        task = self._prompts.task(question)
        text = self._chat.family.markup.written(len(pictures), *self._prompts.wording(question))
        return Request(
            task, text if self._prompts.thinking else text + self._chat.text(task.opening), pictures
        )

    def start(self, request: Request, served: dict[str, str], count: int, seed: int) -> list[Reply]:
        """Whole replies; with thinking, each up to the end of its thought."""
        thinking, limit = self._prompts.thinking, self._params.tokens.max_new_tokens
        options = {**served, "seed": seed, "stop": [END_OF_THOUGHT] * thinking}
        read, drawn = self._draw(request.text, request.pictures, count, limit, options)
        if read != (own := self._chat.as_read(request.task.prompt)):
            raise self._server.failure(
                f"it read a prompt as {len(read)} tokens that are not the trainer's {len(own)}. "
                "It must serve model.name, with the --chat-template that docs/training/vllm.md gives."
            )
        return [Reply(each.tokens, tuple(range(len(each.tokens))), each.log_probs) for each in drawn]

    def finish(self, request: Request, served: dict[str, str], reply: Reply, seed: int) -> Reply:
        """Put the opening in after a thought, and let the server go on."""
        room = self._params.tokens.max_new_tokens - len(reply.tokens)
        if not room or reply.tokens[-1] == self._chat.end_token:
            return reply
        past = reply.tokens + request.task.opening
        # The server takes text, so it may split the thought anew. The importance weights cover that.
        thought = self._chat.text(past).replace(self._chat.family.markup.picture_slot, "")
        options = {**served, "seed": seed}
        _, [rest] = self._draw(request.text + thought, request.pictures, 1, room, options)
        offsets = (*reply.offsets, *range(len(past), len(past) + len(rest.tokens)))
        return Reply(past + rest.tokens, offsets, reply.log_probs + rest.log_probs)

    def _draw(
        self, text: str, pictures: list[str], count: int, limit: int, options: dict[str, Any]
    ) -> tuple[list[int], list[Drawn]]:
        read, drawn = self._server.draw(text, pictures, count, max_tokens=limit, **self._options | options)
        for tokens in (each.tokens for each in drawn):
            if not all(0 <= token < self._vocabulary for token in tokens) or set(tokens) & set(
                self._chat.media_tokens
            ):
                raise self._server.failure("it sampled a token that the policy cannot write.")
            stopped = bool(options.get("stop")) and END_OF_THOUGHT in self._chat.text(tokens)
            if len(tokens) > limit or not (
                len(tokens) == limit or tokens[-1] == self._chat.end_token or stopped
            ):
                raise self._server.failure(
                    f"it ended an answer at {len(tokens)} tokens, where {limit} were allowed. "
                    "Raise its --max-model-len."
                )
        return read, drawn
