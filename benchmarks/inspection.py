"""Count the image tokens of EMVR against multi-frame, at one picture size. See docs/performance.md."""

import argparse
import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness.workload import positive

from sightcheck.cli.exits import plain_failures
from sightcheck.core.errors import SightcheckError
from sightcheck.core.progress import track
from sightcheck.core.threads import as_finished
from sightcheck.evaluation.benchmarks.inspection_answers import Answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.inspection_data import load_cases
from sightcheck.evaluation.benchmarks.inspection_scores import score_answers, title_of
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.inspection.graph import graph_for
from sightcheck.inspection.inspector import Inspector, open_inspection_model
from sightcheck.inspection.photos import open_photos
from sightcheck.inspection.scales import open_scale
from sightcheck.inspection.trace import Trace
from sightcheck.inspection.world import QUESTIONS
from sightcheck.models.conversation import ChatModel, Completion, Conversation, Schemas

PEER, OURS = METHODS = "multi-frame", "emvr"


class Counted:
    """A model that keeps what it was charged, so that no call of a method or of the graph is missed."""

    def __init__(self, model: ChatModel) -> None:
        self.batch_size, self.concurrency, self.identity = model.batch_size, model.concurrency, model.identity
        self._model = model
        self._replies: list[Completion] = []

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schemas = None
    ) -> list[Completion]:
        self._replies.extend(replies := self._model.complete(conversations, max_tokens, schema))
        return replies

    def chance_of_yes(self, conversations: Sequence[Conversation]) -> list[tuple[float, Completion]]:
        chances = self._model.chance_of_yes(conversations)
        self._replies.extend([reply for _, reply in chances])
        return chances

    def total(self, tokens: str = "image_tokens") -> int:
        return sum(getattr(reply, tokens) for reply in self._replies)


def ask_all(inspector: Inspector, cases: Sequence[Case], title: str) -> dict[str, Answer]:
    def ask(case: Case) -> tuple[str, Trace]:
        return case.id, inspector.ask(case.question)

    traces = as_finished(ask, cases, inspector.model.batch_size * inspector.model.concurrency)
    return {id: Answer(t.answer, t.rating, tuple(t.citations)) for id, t in track(traces, title, len(cases))}


def compare(options: argparse.Namespace, scratch: Path) -> dict[str, Any]:
    named = Options(data=options.data, seed=options.seed)
    cases = load_cases(named, open_scale("nbi"), scratch, options.questions)[: options.questions]
    model = open_inspection_model(options.model, picture_size=options.picture_size)
    counted = {name: Counted(model) for name in (*METHODS, "graph")}
    answers: dict[str, dict[str, Answer]] = {method: {} for method in METHODS}
    for bridge, group in groupby(cases, lambda case: case.bridge):
        photos, own = open_photos(bridge.folder), list(group)
        graph = graph_for(photos, counted["graph"], cache=None if options.cached_graph else scratch)
        for method in METHODS:
            inspector = Inspector(photos, model=counted[method], method=method, graph=graph)
            answers[method] |= ask_all(inspector, own, method)
    peer, ours, one_off = (each.total() for each in counted.values())
    if not ours:
        raise SightcheckError("EMVR looked at no photo, so there is no ratio.")
    sides = {}
    for method in METHODS:
        figures = score_answers(cases, answers[method]).figures
        costs = {name: counted[method].total(name) / len(cases) for name in ("image_tokens", "prompt_tokens")}
        sides[method] = {name: round(cost, 1) for name, cost in costs.items()}
        sides[method] |= {name: figures[name] for name in ("citation_recall", "citation_precision")}
    recall: dict[str, Any] = {method: sides[method]["citation_recall"] for method in METHODS}
    work = {"data": title_of(cases), "questions": len(cases), "model": model.identity}
    return {
        "work": work | {"structures": len({case.bridge for case in cases})},
        **sides,
        "no_loss_of_recall": recall[OURS]["value"] >= recall[PEER]["value"],
        "graph_image_tokens": None if options.cached_graph else one_off,
        "ratio_with_graph": None if options.cached_graph else round(peer / (ours + one_off), 2),
        "ratio": round(peer / ours, 2),
    }


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="generated", help="or a folder in BridgeEQA's layout")
    parser.add_argument("--seed", type=int, default=0, help="of generated inspections")
    parser.add_argument("--questions", type=positive, default=QUESTIONS, help="default: one structure's")
    parser.add_argument("--model", help="a local vision model; default: SmolVLM-256M")
    parser.add_argument("--picture-size", type=positive, help="on both sides")
    parser.add_argument("--cached-graph", action="store_true", help="reuse it, and leave its cost out")
    return parser.parse_args()


if __name__ == "__main__":
    with plain_failures(), TemporaryDirectory() as folder:
        print(json.dumps(compare(read_options(), Path(folder))))
