"""`sightcheck promote`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sightcheck.cli.output import JsonOption, show

if TYPE_CHECKING:
    from sightcheck.release.decision import Decision


def promote(
    version: Annotated[
        int | None, typer.Argument(min=1, metavar="VERSION", help="Default: that of models/verifier.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Skip the gate. The history says so.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a verifier the champion, if it is really better."""
    from sightcheck.cli.workspace import require_workspace

    if not (version and force):
        require_workspace()  # for its verifier or its test samples

    from sightcheck.release import promotion
    from sightcheck.release.registry import local_params

    decision = promotion.promote(local_params(), version, force)
    show(_describe(decision), decision.model_dump(mode="json"), as_json)


def _describe(decision: "Decision") -> str:
    from sightcheck.core.columns import aligned
    from sightcheck.core.statistics import format_interval, format_number

    verdict = (
        "now the champion" if decision.moved else "already the champion" if decision.promoted else "refused"
    )
    lines = [f"Version {decision.version} is {verdict}. {decision.reason}"]
    for comparison in decision.comparisons:
        figures: dict[str, Any] = {"score": comparison.gain, **comparison.measures} | {
            f"{fall.measure}, {fall.slice}{'' if fall.sure else ' (may be noise)'}": fall.change
            for fall in comparison.falls
        }
        rows = [
            [name, format_number(one["value"], signed=True), format_interval(one, signed=True), str(one["n"])]
            for name, one in figures.items()
        ]
        lines += ["", *aligned([[f"Against {comparison.rival}", "change", "95% interval", "n"], *rows])]
    if decision.comparisons:
        scored = f"{decision.samples:,} test samples on {decision.groups:,} photos"
        lines += ["", f"Scored on {scored}; {decision.left_out:,} that a model had seen were left out."]
    return "\n".join(lines)
