"""The `sightcheck` command."""

from collections.abc import Callable
from typing import Annotated

import typer

from sightcheck.cli.agreement import agreement
from sightcheck.cli.collector import spare_the_collector
from sightcheck.cli.compare import compare
from sightcheck.cli.data_build import build
from sightcheck.cli.data_checklist import checklist
from sightcheck.cli.data_houses import house_views, houses
from sightcheck.cli.data_inspections import inspections
from sightcheck.cli.data_suite import suite
from sightcheck.cli.data_validate import validate
from sightcheck.cli.deploy import deploy
from sightcheck.cli.eval import evaluate
from sightcheck.cli.exits import plain_failures
from sightcheck.cli.export import export
from sightcheck.cli.flows.commands import flow, schedule
from sightcheck.cli.init import init
from sightcheck.cli.inspect import inspect
from sightcheck.cli.navigate import navigate
from sightcheck.cli.promote import promote
from sightcheck.cli.refine import refine
from sightcheck.cli.releases import releases
from sightcheck.cli.report import report
from sightcheck.cli.rollback import rollback
from sightcheck.cli.run import run
from sightcheck.cli.score import score
from sightcheck.cli.serve import serve
from sightcheck.cli.study.command import study
from sightcheck.cli.verify import verify

# Plain help: importing rich would double the time that --help takes.
app = typer.Typer(
    help="Train a visual verifier from annotated photos, and put it to work.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
data = typer.Typer(help="Build and check samples, outside the pipeline.", no_args_is_help=True)

COMMANDS: dict[str, Callable[..., None]] = {
    "init": init,
    "run": run,
    "verify": verify,
    "refine": refine,
    "inspect": inspect,
    "navigate": navigate,
    "eval": evaluate,
    "score": score,
    "compare": compare,
    "agreement": agreement,
    "report": report,
    "study": study,
    "export": export,
    "promote": promote,
    "rollback": rollback,
    "releases": releases,
    "serve": serve,
    "deploy": deploy,
    "schedule": schedule,
    "flow": flow,
}
for name, command in COMMANDS.items():
    app.command(name)(command)
for data_command in (build, validate, suite, inspections, checklist, houses, house_views):
    data.command()(data_command)
app.add_typer(data, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sightcheck {version('sightcheck')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    spare_the_collector()
    with plain_failures():
        app(prog_name="sightcheck")
