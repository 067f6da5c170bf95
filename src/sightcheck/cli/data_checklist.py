"""`sightcheck data checklist`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.agreement import PEOPLE, RUN
from sightcheck.cli.inspect_options import ScaleOption
from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError


def checklist(
    data: Annotated[Path, typer.Argument(metavar="PATH", help="Questions in BridgeEQA's layout.")],
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Default: test.")] = None,
    scale: ScaleOption = None,
    run: Annotated[str | None, typer.Option(metavar="DIR", help=RUN)] = None,
    people: Annotated[Path | None, typer.Option(metavar="FILE", help=PEOPLE)] = None,
    as_json: JsonOption = False,
) -> None:
    """Say how far a data set is an Inspection EQA benchmark."""
    from sightcheck.evaluation.agreement import judge_agreement
    from sightcheck.evaluation.benchmarks import inspection_checklist
    from sightcheck.evaluation.benchmarks.inspection_cases import read_cases
    from sightcheck.evaluation.benchmarks.result import result_table
    from sightcheck.evaluation.runs import read_run
    from sightcheck.inspection.scales import open_scale

    if bool(run) != bool(people):
        raise InputError("Give --run and --people together: a judge's scores, and people's for the same run.")
    cases, agreement = read_cases(data, split), None
    if run and people:
        inspection_checklist.require_same_questions(cases, scores := read_run(run), run)
        agreement = judge_agreement(scores, people)
    fields = inspection_checklist.checklist(cases, open_scale(scale or "nbi"), agreement).as_json()
    show(result_table(fields), fields, as_json)
