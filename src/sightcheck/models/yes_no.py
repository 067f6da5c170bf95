"""How likely a model is to answer a question with yes."""

import re
from collections.abc import Callable, Sequence, Sized
from typing import TYPE_CHECKING, Any, TypeVar

from sightcheck.core.errors import SampleError
from sightcheck.models.conversation import ChatModel, Conversation, Message

if TYPE_CHECKING:
    from torch import Tensor

Asked = TypeVar("Asked", bound=Sized)
ROOM_TO_THINK = 4096  # tokens
LEAST_MASS = 1e-3  # on yes and no together; below it, their odds say nothing
_VERDICT = re.compile(r"\W*(?:answer\W*)?(yes|no)\b", re.IGNORECASE)


def written_chances(model: ChatModel, questions: Sequence[str]) -> list[float]:
    """1 or 0, since not every endpoint gives probabilities."""
    return [float(yes) for yes in says_yes(model, [[Message("user", [question])] for question in questions])]


def says_yes(model: ChatModel, conversations: Sequence[Conversation]) -> list[bool]:
    said = []
    for reply in model.complete(conversations, ROOM_TO_THINK):
        if (verdict := first_word(reply.text)) is None:
            fault = "was cut off before its yes or no" if reply.cut_off else "does not start with yes or no"
            raise SampleError(f"{model.identity['name']}: the judge's reply {fault}: {reply.text[:80]!r}")
        said.append(verdict)
    return said


def first_word(reply: str) -> bool | None:
    """Whether it is yes or no, after any thought."""
    verdict = _VERDICT.match(reply.rpartition("</think>")[2])
    return verdict[1].lower() == "yes" if verdict else None


def first_token_chances(
    name: str,
    first_logits: Callable[[Sequence[Asked]], "Tensor"],
    tokenizer: Any,
    batch_size: int,
    questions: Sequence[Asked],
) -> list[float]:
    """Yes against no as the reply's first token. It takes one pass, and grades what a small model blurs."""
    import torch  # an endpoint needs none

    yes, no = _first_tokens(tokenizer, "yes"), _first_tokens(tokenizer, "no")
    sides = sorted(yes - no), sorted(no - yes)  # a lone space could start either
    masses = torch.zeros(len(questions), 2)
    # Like lengths share a batch, so that little of it is padding.
    order = sorted(range(len(questions)), key=lambda at: len(questions[at]))
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        try:
            log_probs = first_logits([questions[at] for at in batch]).float().log_softmax(dim=1).cpu()
        except torch.OutOfMemoryError:
            raise SampleError(f"{name}: the GPU has no room for it. Serve it at an endpoint.") from None
        masses[batch] = torch.stack([log_probs[:, tokens].logsumexp(dim=1) for tokens in sides], dim=1)
    if questions and not masses.exp().sum(dim=1).max() > LEAST_MASS:  # a NaN fails too
        raise SampleError(f"{name}: it does not start its replies with yes or no. Name another model.", True)
    return masses.softmax(dim=1)[:, 0].tolist()


def _first_tokens(tokenizer: Any, word: str) -> set[int]:
    forms = [space + form for form in (word, word.title()) for space in ("", " ")]
    return {tokenizer.encode(form, add_special_tokens=False)[0] for form in forms}
