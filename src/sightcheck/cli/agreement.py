"""`sightcheck agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show

RUN = "A folder from eval or score, with a judge."
PEOPLE = "A CSV file with the columns id and score."


def agreement(
    run: Annotated[str, typer.Argument(metavar="RUN", help=RUN)],
    people: Annotated[Path, typer.Argument(metavar="PEOPLE", help=PEOPLE)],
    measure: Annotated[str, typer.Option(metavar="NAME", help="Of the run.")] = "citation_relevance",
    as_json: JsonOption = False,
) -> None:
    """Give the Spearman agreement of a judge with people's scores."""
    from sightcheck.evaluation.agreement import judge_agreement
    from sightcheck.evaluation.benchmarks.result import result_table
    from sightcheck.evaluation.runs import read_run

    fields = judge_agreement(read_run(run), people, measure)
    show(result_table(fields), fields, as_json)
