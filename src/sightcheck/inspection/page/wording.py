"""What the command, the service and the report all say of an answer."""

from sightcheck.inspection.trace import Trace


def standing(trace: Trace) -> str:
    """How far the photos bear the answer out, or why there is none."""
    if trace.status == "running":
        return "Not finished."
    if trace.status == "cancelled":
        return "No answer: it was stopped early."
    if trace.status == "no answer":
        return "No answer: the model gave none that could be read."
    if trace.status != "answered":
        return f"No answer: the {trace.status}. {trace.error or ''}".strip()
    if not trace.citations:
        return "Unsupported: no photo is cited for this answer."
    if trace.supported is None:
        return "Not checked: the model chose the cited photos, and no verifier has looked at them."
    checks = trace.checks
    disputed = sum(not checks[name].ok for name in trace.citations if name in checks)
    if len(trace.citations) == 1:
        cited = "the cited photo"
    else:
        cited = f"{disputed} of the {len(trace.citations)} cited photos" if disputed else "every cited photo"
    ruling = f"the verifier {'disputes' if disputed else 'upholds'} {cited}."
    return f"{'Supported' if trace.supported else 'Unsupported'}: {ruling}"


def standing_in_brief(trace: Trace) -> str:
    return standing(trace).partition(":")[0].rstrip(".")
