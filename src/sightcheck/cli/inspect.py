"""`sightcheck inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sightcheck.cli import inspect_options as options
from sightcheck.cli import verifier_options as guarding
from sightcheck.cli.benchmark_options import BaseUrlOption, ConcurrencyOption
from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError, SightcheckError

if TYPE_CHECKING:
    from sightcheck.cli.inspect_questions import Asked
    from sightcheck.inspection.graph import SceneGraph
    from sightcheck.inspection.trace import Trace


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


def inspect(
    source: Annotated[
        Path, typer.Argument(metavar="PHOTOS", help="A folder of photos, a PDF report or a BridgeEQA bridge.")
    ],
    question: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeat it for several.")] = None,
    questions: Annotated[Path | None, _file("One a line, or CSV or JSON lines with a `question`.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a folder in inspection-reports/.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A hub id, a folder or a name at --base-url. Default: SmolVLM-256M."
        ),
    ] = None,
    base_url: BaseUrlOption = None,
    method: options.MethodOption = None,
    scale: options.ScaleOption = None,
    picture_size: options.PictureSizeOption = None,
    small: options.SmallOption = None,
    concurrency: ConcurrencyOption = None,
    check_citations: options.CheckCitationsOption = None,
    verifier: guarding.VerifierOption = None,
    verifier_url: guarding.VerifierUrlOption = None,
    verifier_frame: guarding.VerifierFrameOption = None,
    fallback: options.FallbackOption = None,
    fallback_url: options.FallbackUrlOption = None,
    graph: Annotated[Path | None, _file("Start from this scene graph, in BridgeEQA's format.")] = None,
    save_graph: Annotated[Path | None, _file("Write the scene graph here. It needs no question.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Answer questions about an inspection, with a rating and the photos that prove it."""
    from dataclasses import replace

    from sightcheck.cli.inspect_asking import ask_all
    from sightcheck.cli.inspect_folder import reports_folder, run_name
    from sightcheck.core.progress import say
    from sightcheck.inspection.folder import earlier_traces, require_free
    from sightcheck.inspection.graph import graph_for, read_graph
    from sightcheck.inspection.inspector import DEFAULT_MODEL, Inspector, open_fallback, open_inspection_model
    from sightcheck.inspection.page import write_report
    from sightcheck.inspection.photos import open_photos
    from sightcheck.inspection.scales import open_scale
    from sightcheck.inspection.trace import DEFAULT_METHOD
    from sightcheck.models.opening import require_name
    from sightcheck.verifier.guard import open_optional_guard

    # Loading the models takes seconds, so what can be refused without them is refused first.
    method = DEFAULT_METHOD if method is None else method
    if not (asked := _asked(question or [], questions, method)) and not save_graph:
        raise InputError('Ask something: --question "Where is the concrete cracked?", or --questions FILE.')
    require_name("fallback", fallback, fallback_url)
    ratings, photos = open_scale(scale or "nbi"), open_photos(source)
    if graph:
        if not any(node.text for node in read_graph(graph, photos).nodes.values()):
            raise InputError(f"--graph {graph}: it describes none of the photos in {source}.")
        photos = replace(photos, graph_file=graph)
    if out:
        require_free(out, photos)
    place = out or reports_folder(photos)

    say(f"Asking {model or DEFAULT_MODEL} about {len(photos):,} photo{'s' * (len(photos) > 1)}.")
    answering = open_inspection_model(model, base_url, concurrency, picture_size)
    checker = open_optional_guard(verifier, verifier_url, verifier_frame, check_citations) if asked else None
    scene = None
    if save_graph or method != "multi-frame":
        scene = graph_for(photos, answering, open_fallback(fallback, fallback_url))
    if scene and save_graph:
        _save(scene, save_graph)
    if not asked:
        show(f"Graph: {save_graph}", {"graph": str(save_graph), "photos": len(photos)}, as_json)
        return

    inspector = Inspector(
        photos, model=answering, method=method, scale=ratings, verifier=checker, graph=scene, small=small
    )
    setup = inspector.setup(asked[0].text)
    # A file goes by its place, so that a question added to it is the only one asked.
    known_by = [*(question or []), *([str(questions.resolve())] if questions else [])]
    folder = out or place / run_name(setup, questions.stem if questions else setup.question, known_by)
    notices = [*photos.notices, *(scene.notices if scene else ())]
    with inspector.saving_in(folder) as held:
        earlier = earlier_traces(folder, setup)
        held.prepare()
        try:
            traces = ask_all(inspector, asked, earlier)
        except (KeyboardInterrupt, SightcheckError):
            say(f"The same command resumes. The report so far: {write_report(folder, notices)}")
            raise
        report = write_report(folder, notices)
    _show(traces, notices, report, as_json, as_list=bool(questions) or len(asked) > 1)


def _asked(texts: list[str], file: Path | None, method: str) -> list["Asked"]:
    from sightcheck.cli.inspect_questions import Asked, read_questions
    from sightcheck.inspection.inspector import check_request

    for text in texts:
        check_request(text, method)
        if text.lower().endswith((".txt", ".csv", ".tsv", ".json", ".jsonl")) and len(text.split()) == 1:
            raise InputError(f"--question {text}: for a file of questions, write --questions.")
    if file and " " in file.name and file.name.endswith("?") and not file.exists():
        raise InputError("--questions takes a file. For one question, write --question.")
    listed = read_questions(file) if file else []
    for one in listed:
        try:
            check_request(one.text)
        except InputError as error:
            raise InputError(f"{one.place}: {error}") from None
    if listed:
        check_request(listed[0].text, method)
    return [*map(Asked, texts), *listed]


def _save(graph: "SceneGraph", file: Path) -> None:
    from sightcheck.core.files import atomic_file
    from sightcheck.inspection.graph import write_graph

    with atomic_file(file) as draft:
        write_graph(draft, graph)
        if file.exists() and file.read_bytes() != draft.read_bytes():
            raise InputError(f"--save-graph {file}: this would be overwritten. Name a new file.")


def _show(traces: list["Trace"], notices: list[str], report: Path, as_json: bool, as_list: bool) -> None:
    from sightcheck.cli.inspect_asking import told
    from sightcheck.inspection.trace import caution

    warning, lines = caution(trace.model for trace in traces), []
    for number, trace in enumerate(traces, start=1):
        lines += [f"{trace.id or number}. {trace.setup.question}"] * as_list + told(trace) + [""]
    answers = [{"id": trace.id} | trace.summary() for trace in traces]
    fields = {"answers": answers, "model": traces[0].model} if as_list else traces[0].summary()
    text = "\n".join([*lines, warning, f"Report: {report}"])
    show(
        text,
        fields | {"photo_notices": notices, "warning": warning, "report": str(report.resolve())},
        as_json,
    )
