"""Verdicts and boxes from a chat model that was not trained here."""

from collections.abc import Sequence

from sightcheck.core.samples import Question
from sightcheck.models.conversation import ChatModel
from sightcheck.verifier.chat.asking import ask_about, boxes_in
from sightcheck.verifier.chat.frames import Frame
from sightcheck.verifier.chat.replies import verdict_in, with_think_tags
from sightcheck.verifier.verdict import UNREADABLE, Verdict

MAX_TOKENS = 4096  # room for a thought
NO_ODDS = 0.5  # a written verdict says nothing of how sure the model is
FOREIGN = "The model's boxes do not fit the frame that it was asked for ({frame}), so they were left out."


class ChatJudge:
    def __init__(self, model: ChatModel, frame: Frame | None) -> None:
        self._model, self._frame = model, frame

    def judge(self, questions: Sequence[Question]) -> list[Verdict]:
        asked = [[ask_about(question.pictures, question.claim, self._frame)] for question in questions]
        replies = self._model.complete(asked, MAX_TOKENS) if asked else []
        return list(map(self._verdict, questions, (reply.text for reply in replies)))

    def _verdict(self, question: Question, reply: str) -> Verdict:
        ok = verdict_in(with_think_tags(reply))
        if ok is None:
            return Verdict(False, NO_ODDS, notice=UNREADABLE, readable=False)
        if ok or self._frame is None:
            return Verdict(ok, NO_ODDS)
        boxes, foreign = boxes_in(reply, question.pictures, self._frame)
        if foreign:
            return Verdict(False, NO_ODDS, notice=FOREIGN.format(frame=self._frame.name))
        return Verdict(False, NO_ODDS, tuple(box for box in boxes if box.area))
