"""`sightcheck releases`."""

from sightcheck.cli.output import JsonOption, show


def releases(as_json: JsonOption = False) -> None:
    """List the registered versions, and every move of the champion."""
    from sightcheck.core.columns import aligned
    from sightcheck.core.tracking import absent_store_hint, store_name
    from sightcheck.release.history import read_history
    from sightcheck.release.registry import local_params, versions

    name = local_params().release.name
    history, listed = read_history(name), versions(name)
    shown = ("gate", "gate.reason", "data_hash", "commit", "base_model", "base_revision", "run")
    fields = {
        "champion": history.champion,
        "rollbacks": history.champions[-2::-1],
        "versions": [{"version": one.number} | {tag: one.tags.get(tag) for tag in shown} for one in listed],
        "moves": [move.model_dump(exclude={"format_version", "id"}) for move in history.moves],
    }
    rows = [
        [
            f"{one.number}{' @champion' * (one.number == history.champion)}",
            *(one.tags.get(tag, "-")[:8] for tag in ("gate", "data_hash", "commit")),
        ]
        for one in listed
    ]
    moves = [
        f"{move.time}  {move.previous or 'none'} -> {move.version}, {move.action}. {move.reason}".strip()
        for move in history.moves
    ]
    table = "\n".join([*aligned([["Version", "gate", "data", "commit"], *rows]), "", *moves]).strip()
    empty = f"{name} has no versions in MLflow at {store_name()}. `sightcheck run` registers one."
    show(table if listed else empty + absent_store_hint(), fields, as_json)
