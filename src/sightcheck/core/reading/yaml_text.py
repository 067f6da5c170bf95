"""YAML, in which a few lines of aliases can stand for gigabytes."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError

from sightcheck.core.errors import InputError

MAX_YAML_BYTES = 2**20  # of the file, and of what its aliases stand for
MAX_YAML_DEPTH = 50


def parse_yaml(text: str, place: Path | str, parser: YAML) -> Any:
    parser.max_depth = MAX_YAML_DEPTH
    try:
        if "&" in text and "*" in text and _written_out_size(text) > MAX_YAML_BYTES:
            raise InputError(f"{place}: its aliases stand for over {MAX_YAML_BYTES >> 20} MiB. Use fewer.")
        return parser.load(text)
    except (MaxDepthExceededError, RecursionError):
        raise InputError(f"{place}: nested deeper than the limit of {MAX_YAML_DEPTH} levels.") from None
    except (YAMLError, ValueError, TypeError) as error:  # the last two: a 13th month, a list as a key
        mark = getattr(error, "problem_mark", None)
        place = f"{place}, line {mark.line + 1}" if mark else place
        raise InputError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}.") from None


def _written_out_size(text: str) -> int:
    """Counted no further than the limit, since an alias may stand inside what it names."""
    parser = YAML(typ="base", pure=True)
    parser.max_depth = MAX_YAML_DEPTH
    size, waiting = 0, [parser.compose(text)]
    while waiting and size <= MAX_YAML_BYTES and (node := waiting.pop()):
        size += len(node.value)
        if isinstance(node, MappingNode):
            waiting += (part for pair in node.value for part in pair)
        elif not isinstance(node, ScalarNode):
            waiting += node.value
    return size
