"""A method or a baseline on each question, through the runner. It gets the photos and the question alone."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from threading import Lock

from sightcheck.core.errors import InputError
from sightcheck.core.runner import run_cases
from sightcheck.core.runner_log import Row
from sightcheck.core.traces import TRACES
from sightcheck.evaluation.benchmarks.inspection_answers import Answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import Result
from sightcheck.inspection.graph import graph_for, nearest
from sightcheck.inspection.inspector import Inspector, open_fallback, open_inspection_model
from sightcheck.inspection.page import write_report
from sightcheck.inspection.photos import Photos, open_photos
from sightcheck.inspection.scales import Scale
from sightcheck.inspection.trace import DEFAULT_METHOD, METHODS, Trace
from sightcheck.models.conversation import ChatModel
from sightcheck.models.opening import require_name
from sightcheck.verifier.guard import guard_wanted, open_optional_guard

BASELINES = ("random", "nearest")
CITED = 3  # gives `nearest` its best F1 on the generated inspections of seed 1
EFFORT = ("turns", "malformed_actions", "invented_citations", "photos_shown", "image_tokens")
Ask = Callable[[str, str, int], Row]  # from a question, its id and its place among the questions


def check_request(options: Options) -> None:
    """All that can be refused before the data is read."""
    method = options.method or DEFAULT_METHOD
    if method not in (*METHODS, *BASELINES):
        raise InputError(f"--method {method}: choose one of {', '.join((*METHODS, *BASELINES))}.")
    if options.cite and method not in BASELINES:
        raise InputError(f"--cite is for {' and '.join(BASELINES)}. {method} cites what it finds.")
    if method in BASELINES and guard_wanted(options.verifier, options.verifier_url, options.check_citations):
        raise InputError(f"{method} is a baseline, whose citations no verifier checks.")
    require_name("fallback", options.fallback, options.fallback_url)


def run_questions(
    cases: Sequence[Case], options: Options, scale: Scale, out: Path, setup: Row
) -> dict[str, Row]:
    method, cite = options.method or DEFAULT_METHOD, options.cite or CITED
    setup = setup | {"method": method, "seed": options.seed, "scale": scale.model_dump()}
    if method == "random":
        prepare = partial(_at_random, scale=scale, cite=cite, seed=options.seed)
        return _run(cases, prepare, out, setup | {"cite": cite}, threads=1)
    model = open_inspection_model(
        options.model, options.base_url, options.concurrency, options.picture_size, timeout=options.timeout
    )
    fallback = open_fallback(options.fallback, options.fallback_url, timeout=options.timeout)
    setup |= {"model": model.identity, "fallback": fallback and fallback.identity}
    threads = model.batch_size * model.concurrency  # a local model merges its threads' calls into batches
    if method == "nearest":
        prepare = partial(_by_embedding, model=model, fallback=fallback, cite=cite)
        return _run(cases, prepare, out, setup | {"cite": cite}, threads)
    named = options.verifier, options.verifier_url, options.verifier_frame
    verifier = open_optional_guard(*named, options.check_citations)

    def by_method(photos: Photos) -> Ask:
        graph = None if method == "multi-frame" else graph_for(photos, model, fallback)
        folder = out / TRACES / photos.source.name
        inspector = Inspector(
            photos,
            model=model,
            method=method,
            scale=scale,
            verifier=verifier,
            graph=graph,
            small=options.small,
            out=folder,
        )
        return partial(_inspected, inspector)

    setup |= {"verifier": verifier and verifier.identity, "small": options.small}
    return _run(cases, by_method, out, setup, threads)


def add_effort(result: Result, rows: Sequence[Row]) -> None:
    """What only a run's own log knows."""
    result.about |= {key: str(rows[0][key]) for key in ("method", "model") if key in rows[0]}
    if (method := result.about.get("method")) in BASELINES:
        result.notes.append(f"The method is {method}, a baseline that writes no answer.")
    if not all(isinstance(row.get(key), int) for row in rows for key in EFFORT):
        return
    counts = result.counts
    counts |= {key: counts.get(key, 0) + sum(row[key] for row in rows) for key in EFFORT}
    each = {key: counts[key] / len(rows) for key in EFFORT}
    tokens = f", or {each['image_tokens']:,.0f} image tokens" * bool(each["image_tokens"])
    result.notes.append(
        f"The method is {method}, on {result.about.get('model')}. A question took {each['turns']:.1f} turns, "
        f"and {each['photos_shown']:.1f} photos{tokens}. Malformed actions: {counts['malformed_actions']:,}. "
        f"Invented citations: {counts['invented_citations']:,}."
    )
    unsupported = sum(row.get("supported") is False for row in rows)
    result.count("unsupported", unsupported, "answers say that their photos do not support them.")


def write_reports(cases: Sequence[Case], out: Path) -> dict[str, Path]:
    """Each structure's printable report, from `out`. A baseline has none."""
    folders = {case.bridge.name: out / TRACES / case.bridge.name for case in cases}
    return {name: write_report(at).relative_to(out) for name, at in folders.items() if at.exists()}


def _run(
    cases: Sequence[Case], prepare: Callable[[Photos], Ask], out: Path, setup: Row, threads: int
) -> dict[str, Row]:
    ready: dict[Path, Ask] = {}
    turn, places = Lock(), {case.id: place for place, case in enumerate(cases)}
    about = {"method": setup["method"]} | ({"model": setup["model"]["name"]} if "model" in setup else {})

    def answer(batch: Sequence[Case]) -> list[Row]:
        (case,) = batch
        if (folder := case.bridge.folder) not in ready:
            with turn:  # one graph at a time, since each fills the model's batches by itself
                ready[folder] = ready.get(folder) or prepare(open_photos(folder))
        return [ready[folder](case.question, case.id, places[case.id]) | about]

    return run_cases(cases, answer, out, setup, concurrency=threads, title="Inspecting")


def _inspected(inspector: Inspector, question: str, id: str, place: int) -> Row:
    return as_row(inspector.ask(question, id=id, number=place))


def as_row(trace: Trace) -> Row:
    return Answer(trace.answer, trace.rating, tuple(trace.citations)).as_row() | {
        "supported": trace.supported,
        "turns": len(trace.turns),
        "malformed_actions": trace.malformed,
        "invented_citations": trace.invented,  # the agent drops these from its answer
        "photos_shown": trace.showings,
        "image_tokens": trace.image_tokens,
    }


def _at_random(photos: Photos, scale: Scale, cite: int, seed: int) -> Ask:
    def ask(_: str, id: str, __: int) -> Row:
        chance = Random(f"{seed} {id}")
        cited = chance.sample(list(photos), min(cite, len(photos)))
        return Answer(rating=chance.choice(scale.ratings), citations=tuple(cited)).as_row()

    return ask


def _by_embedding(photos: Photos, model: ChatModel, fallback: ChatModel | None, cite: int) -> Ask:
    graph = graph_for(photos, model, fallback)

    def ask(question: str, *_: object) -> Row:
        return Answer(citations=tuple(name for name, _ in nearest(question, graph)[:cite])).as_row()

    return ask
