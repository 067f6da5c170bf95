"""Settings given on the command line, as KEY=VALUE."""

from collections.abc import Sequence
from io import StringIO
from operator import attrgetter
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.params import Keys, Params, place_in, read_yaml, setting_names, unknown_setting, yaml
from sightcheck.core.reading.yaml_text import parse_yaml


def override(path: Path, tree: CommentedMap, assignments: Sequence[str]) -> Params:
    """Apply the assignments to the tree that was read from `path`, and check the result."""
    changes = dict(map(_parse, assignments))
    for name, value in changes.items():
        *sections, last = name.split(".")
        branch = tree
        for section in sections:
            if not isinstance(branch.get(section), CommentedMap):
                branch[section] = CommentedMap()
            branch = branch[section]
        branch[last] = value

    def place(keys: Keys) -> str:
        fault = ".".join(map(str, keys)) + "."
        ours = any(fault.startswith(f"{name}.") or name.startswith(fault) for name in changes)
        return "--set" if ours else place_in(path, tree, keys)

    return Params.check(tree, place)


def save_overrides(path: Path, assignments: Sequence[str]) -> Params:
    """The file keeps its comments, and is touched only if the result is valid."""
    tree = read_yaml(path)
    params = override(path, tree, assignments)
    if assignments:
        text = StringIO()
        yaml().dump(tree, text)
        write_text(path, text.getvalue())
    return params


def _parse(assignment: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not text:
        raise InputError(f"--set {assignment}: expected KEY=VALUE, such as train.steps=200.")
    if name not in setting_names():
        raise InputError(f"--set: {unknown_setting(name)}")
    if name not in Params().flat():
        example = next(other for other in setting_names() if other.startswith(f"{name}."))
        raise InputError(f"--set: {name} is a section. Name one of its settings, such as {example}.")
    if _takes_any_text(name) and text.lower() not in ("null", "~") and text[0] not in "\"'":
        return name, text  # YAML would end it at a `#`, and take a revision such as 1234e56 for a number
    try:
        return name, parse_yaml(text, "--set", yaml())
    except InputError:
        raise InputError(f"--set {assignment}: the value is not valid YAML. Put text in quotes.") from None


def _takes_any_text(name: str) -> bool:
    section, _, last = name.rpartition(".")
    owner = attrgetter(section)(Params()) if section else Params()
    return type(owner).model_fields[last].annotation in (str, str | None)
