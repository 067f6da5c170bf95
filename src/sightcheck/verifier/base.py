"""The untrained model as a judge, asked in a way that it can answer: is Yes likelier than No?"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import torch

from sightcheck.core.samples import Question
from sightcheck.models.backbone import Backbone
from sightcheck.models.chat import Chat
from sightcheck.models.decoder import Decoder
from sightcheck.models.disk_cache import DiskCache
from sightcheck.models.families.known import family_of
from sightcheck.models.token_tree import TokenTree
from sightcheck.verifier.batches import answer_in_batches
from sightcheck.verifier.policy import Answer

PICTURE_SIZE = 512  # SmolVLM's own; at 256 it is close to guessing
QUESTION = 'Statement: "{claim}"\nIs the statement correct? Answer yes or no.'
BATCH_SIZE = 32


class BaseJudge:
    """With a cache folder it keeps its answers, since calibration and evaluation ask the same things."""

    def __init__(self, backbone: Backbone, cache: Path | None) -> None:
        family = family_of(backbone)
        self._chat = Chat(family, PICTURE_SIZE, cache)
        self._decoder = Decoder(family)
        self._kept = DiskCache(cache, f"base log-odds 1 {backbone.fingerprint} {PICTURE_SIZE} {QUESTION}")
        yes, no = (self._decoder.output_weights[self._chat.reply_tokens(word)[0]] for word in ("Yes", "No"))
        self._yes_over_no = yes.float() - no.float()

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        """Verdicts and their log-odds, with no regions."""
        features = self._chat.features
        return answer_in_batches(self._answer, questions, features, BATCH_SIZE, "Asking the base model")

    def _answer(self, questions: list[Question]) -> list[Answer]:
        names = [self._name(question) for question in questions]
        known = {
            i: kept for i, name in enumerate(names) if (kept := self._kept.read(name, float)) is not None
        }
        if new := [index for index in range(len(questions)) if index not in known]:
            for index, log_odds in zip(new, self._log_odds([questions[i] for i in new]), strict=True):
                known[index] = log_odds
                self._kept.write(names[index], repr(log_odds).encode())
        return [Answer(known[index] > 0, log_odds=known[index]) for index in range(len(questions))]

    def _name(self, question: Question) -> str:
        pictures = [self._chat.features.key(picture) for picture in question.pictures]
        asked = json.dumps([pictures, question.claim])
        return f"{hashlib.sha256(asked.encode()).hexdigest()[:32]}.txt"

    @torch.no_grad()
    def _log_odds(self, questions: list[Question]) -> list[float]:
        self._chat.features.fill([picture for question in questions for picture in question.pictures])
        tree = TokenTree([self._chat.prompt(q.pictures, QUESTION.format(claim=q.claim)) for q in questions])
        last = self._decoder.read(tree)[[int(path[-1]) for path in tree.paths]]
        return (last.float() @ self._yes_over_no).tolist()
