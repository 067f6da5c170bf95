"""Compare the inspection methods, and what each part of EMVR adds. See docs/inspection/results.md."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from harness.inspection_tables import CHECKED, FREE, POSITIONS, print_tables
from harness.workload import positive

from sightcheck.cli.exits import plain_failures
from sightcheck.core.progress import say
from sightcheck.core.runner import run_cases
from sightcheck.core.runner_log import Row
from sightcheck.evaluation.benchmarks.inspection import evaluate
from sightcheck.evaluation.benchmarks.inspection_answers import Answer, read_answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case, read_cases
from sightcheck.evaluation.benchmarks.inspection_running import BASELINES, add_effort, as_row
from sightcheck.evaluation.benchmarks.inspection_scores import score_answers
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.inspection.actions import MOST_CITATIONS
from sightcheck.inspection.graph import graph_for
from sightcheck.inspection.inspector import DEFAULT_MODEL, Inspector, open_inspection_model
from sightcheck.inspection.methods.search import Search
from sightcheck.inspection.photos import open_photos
from sightcheck.inspection.trace import METHODS
from sightcheck.models.conversation import ChatModel, Completion, Conversation

Ask = Callable[[ChatModel, Case], Row]


def shortlist(model: ChatModel, case: Case) -> Row:
    """The photos that EMVR would look at first, cited without a look."""
    leads = Search(case.question, graph_for(open_photos(case.bridge.folder), model)).leads()
    return Answer(citations=tuple(leads)[:MOST_CITATIONS]).as_row()


def unconstrained(model: ChatModel, case: Case) -> Row:
    return as_row(Inspector(case.bridge.folder, model=model, constrained=False).ask(case.question))


class FreeNames:
    """Keeps a reply's shape but frees its photo names. With no schema, no citation can even be read."""

    def __init__(self, model: ChatModel) -> None:
        self.batch_size, self.concurrency, self.identity = model.batch_size, model.concurrency, model.identity
        self._model, self.chance_of_yes = model, model.chance_of_yes

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Any = None
    ) -> list[Completion]:
        citations = schema["properties"]["step"]["properties"]["citations"]
        citations["items"] = {"type": "string", "maxLength": 40}
        return self._model.complete(conversations, max_tokens, schema)


def free_names(model: ChatModel, case: Case) -> Row:
    return as_row(
        Inspector(case.bridge.folder, model=FreeNames(model), method="multi-frame").ask(case.question)
    )


def placed(share: float, model: ChatModel, case: Case) -> Row:
    """Multi-frame, with the reference photos after this share of the others."""
    photos, references = open_photos(case.bridge.folder), case.truth.citations
    others = [name for name in photos if name not in references]
    before = round(share * len(others))
    files = {name: photos[name] for name in (*others[:before], *references, *others[before:])}
    return as_row(
        Inspector(replace(photos, files=files), model=model, method="multi-frame").ask(case.question)
    )


def run_own(ask: Ask, cases: Sequence[Case], options: Options, out: Path) -> None:
    """For the variants that `sightcheck eval inspection` does not offer."""
    model = open_inspection_model(options.model, options.base_url)
    about = {"method": out.name, "model": model.identity["name"]}
    rows = run_cases(
        cases,
        lambda batch: [ask(model, case) | about for case in batch],
        out,
        {"data": options.data, "model": model.identity},
        concurrency=model.batch_size * model.concurrency,
    )
    result = score_answers(
        cases, {case.id: read_answer(rows[case.id], case.bridge, case.id) for case in cases}
    )
    add_effort(result, list(rows.values()))
    result.write(out)


def runs_for(arguments: argparse.Namespace, cases: Sequence[Case]) -> dict[str, Callable[[Path], object]]:
    options = Options(data=str(arguments.data), model=arguments.model, base_url=arguments.base_url)

    def own(ask: Ask, some: Sequence[Case] = cases) -> Callable[[Path], object]:
        return partial(run_own, ask, some, options)

    runs: dict[str, Callable[[Path], object]] = {
        method: partial(evaluate, replace(options, method=method)) for method in (*METHODS, *BASELINES)
    }
    runs["shortlist"] = own(shortlist)
    few = [case for _, of in groupby(cases, lambda c: c.bridge) for case in list(of)[: arguments.few]]
    runs |= {name: own(partial(placed, share), few) for name, share in POSITIONS.items()}
    no_schema, no_names = FREE
    runs[no_schema] = own(unconstrained)
    runs[no_names] = own(free_names, [case for case in cases if case.bridge == cases[0].bridge])
    base, trained = CHECKED
    runs[base] = partial(evaluate, replace(options, verifier=DEFAULT_MODEL, limit=arguments.base_checks))
    if arguments.verifier:
        runs[trained] = partial(evaluate, replace(options, verifier=arguments.verifier))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder in BridgeEQA's layout")
    parser.add_argument("--out", type=Path, required=True, help="a folder for each run; they resume")
    parser.add_argument("--model", help="default: SmolVLM-256M")
    parser.add_argument("--base-url", help="its endpoint")
    parser.add_argument("--verifier", help="one that was trained on other inspections")
    parser.add_argument("--few", type=positive, default=1, help="questions a structure, for the positions")
    parser.add_argument(
        "--base-checks", type=positive, default=18, help="questions that the base model checks"
    )
    parser.add_argument("--only", nargs="*", metavar="RUN", help="with none, it only prints the tables")
    arguments = parser.parse_args()
    cases = read_cases(arguments.data)
    runs = runs_for(arguments, cases)
    if unknown := set(arguments.only or ()) - runs.keys():
        parser.error(f"there is no run {min(unknown)}; choose from {', '.join(runs)}")
    for name in runs if arguments.only is None else arguments.only:
        say(f"Running {name}.")
        runs[name](arguments.out / name)
    print_tables(arguments.out, cases)


if __name__ == "__main__":
    with plain_failures():
        main()
