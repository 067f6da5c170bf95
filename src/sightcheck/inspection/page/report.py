"""The report, and its body alone for the service's tab."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, product
from pathlib import Path
from string import ascii_uppercase

from sightcheck.core import traces as saved
from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.pages.render import embedded_file, render
from sightcheck.core.regions import Box
from sightcheck.inspection.folder import GRAPH
from sightcheck.inspection.graph import SceneGraph, read_graph
from sightcheck.inspection.page.path_map import PathMap, map_path
from sightcheck.inspection.page.wording import standing, standing_in_brief
from sightcheck.inspection.trace import Trace, caution, read_traces

HERE = Path(__file__).parent
PAGE, BODY, STYLE = HERE / "report_page.html", HERE / "report.html", HERE / "report.css"
THUMBNAIL, FEW_QUESTIONS = 200, 12
CITED_SIDE, CITED_SIDE_AMONG_MANY = 1024, 480


@dataclass(frozen=True)
class Told:
    trace: Trace
    letters: dict[str, str]  # for the photos that the turns name, in the order of their first mention
    path: PathMap | None


def write_report(folder: Path | str, notices: Sequence[str] = ()) -> Path:
    """One file that holds its pictures, from the folder's traces. `notices` are about the photos."""
    folder = Path(folder)
    if not (folder / saved.TRACES).is_dir():
        raise InputError(f"{folder}: no inspection was saved here. Name the folder that `out` was given.")
    write_text(folder / saved.PAGE, render_report(folder, read_traces(folder), notices))
    return folder / saved.PAGE


def render_report(
    folder: Path, traces: Sequence[Trace], notices: Sequence[str], template: Path = PAGE
) -> str:
    graph = read_graph(folder / GRAPH) if (folder / GRAPH).is_file() else None
    told = [_told(trace, graph) for trace in traces]
    side = CITED_SIDE if len(traces) <= FEW_QUESTIONS else CITED_SIDE_AMONG_MANY
    shown = cache(embedded_file)  # many answers may cite one photo

    def marked(trace: Trace, name: str) -> str | None:
        check, file = trace.checks.get(name), trace.pictures.get(name)
        return file and shown(folder / file, side, tuple(Box(*box) for box in check.boxes) if check else ())

    files = sorted({file for trace in traces for file in trace.pictures.values()})
    return render(
        template,
        told=told,
        graph=graph,
        linked=template == PAGE,  # in the service, an address's fragment chooses the tab
        marked=marked,
        thumbnails={file: address for file in files if (address := shown(folder / file, THUMBNAIL))},
        standing=standing,
        standing_in_brief=standing_in_brief,
        caution=caution(trace.model for trace in traces) if traces else "",
        notices=notices,
    )


def _told(trace: Trace, graph: SceneGraph | None) -> Told:
    named = dict.fromkeys([*(name for turn in trace.turns for name in turn.photos), *trace.citations])
    letters = ("".join(one) for length in count(1) for one in product(ascii_uppercase, repeat=length))
    return Told(
        trace, dict(zip(named, letters, strict=False)), map_path(graph, trace.turns) if graph else None
    )
