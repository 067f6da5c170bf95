"""The rounds page, and its body alone for the service's tab."""

from pathlib import Path

from sightcheck.core import traces
from sightcheck.core.files import write_text
from sightcheck.core.pages.render import embedded_file, render
from sightcheck.refine.areas import fractions_of
from sightcheck.refine.trace import Round, Trace, read_trace

HERE = Path(__file__).parent
PAGE, BODY, STYLE = HERE / "rounds_page.html", HERE / "rounds.html", HERE / "rounds.css"
LONGEST_SIDE = 640


def write_rounds_page(folder: Path) -> Path:
    write_text(folder / traces.PAGE, render_rounds(folder, read_trace(folder)))
    return folder / traces.PAGE


def render_rounds(folder: Path, trace: Trace, template: Path = PAGE) -> str:
    def shown(round: Round, marked: bool = True) -> str | None:
        """A round that made no picture shows the one that it was to edit."""
        source = round if round.picture or round.parent is None else trace.rounds[round.parent]
        if not source.picture or not source.size:
            return None
        errors = [box for finding in round.findings for box in finding.boxes if not finding.ok]
        faults = tuple(fractions_of(box, source.size) for box in errors if marked)
        edited = (fractions_of(round.box, source.size),) if round.box and marked else ()
        return embedded_file(folder / source.picture, LONGEST_SIDE, faults, edited)

    return render(template, trace=trace, shown=shown)
