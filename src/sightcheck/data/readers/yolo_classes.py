"""The files that name a YOLO set's classes."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, read_text
from sightcheck.core.reading.values import words
from sightcheck.core.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from sightcheck.data.readers.losses import CVAT, LABEL_STUDIO

_NAMES_KEY = re.compile(r"""\bnames["']? *:""")
_LISTS = frozenset({"classes.txt", "labels.txt", "names.txt", "_classes.txt", "_darknet.labels"})


@dataclass(frozen=True, slots=True)
class ClassFile:
    path: Path
    names: dict[int, str]
    has_keypoints: bool = False
    data_folder: Path | None = None  # where an Ultralytics file says that the set is
    tool: str | None = None  # that exported the set, where it leaves shapes out


def read_class_file(path: Path) -> ClassFile | None:
    if path.name.casefold() in _LISTS or path.suffix.lower() == ".names":
        lines = [line.strip() for line in read_text(path, MAX_SMALL_FILE_BYTES).splitlines()]
        listed = ClassFile(path, _numbered(list(filter(None, lines)), path))
        if path.name == "obj.names" and any(path.parent.glob("obj_*_data")):
            return replace(listed, tool=CVAT)
        return _with_notes(listed)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    # Another tool's large YAML file may lie in the folder, so the limit holds only once this names classes.
    if not _NAMES_KEY.search(read_text(path, MAX_SMALL_FILE_BYTES)):
        return None
    # The base loader leaves every value as text, so the classes "007" and "null" keep their names.
    config = parse_yaml(read_text(path, MAX_YAML_BYTES), path, YAML(typ="base", pure=True))
    if not isinstance(config, dict) or "names" not in config:
        return None
    stated = config.get("path")
    data_folder = path.parent / stated.replace("\\", "/") if isinstance(stated, str) else None
    by_cvat = any(
        entry == f"{key}.txt" and (path.parent / "images" / key).is_dir() for key, entry in config.items()
    )
    return ClassFile(
        path, _numbered(config["names"], path), "kpt_shape" in config, data_folder, CVAT if by_cvat else None
    )


def _with_notes(listed: ClassFile) -> ClassFile:
    """Only Label Studio's notes.json tells of keypoints, and of a project's own class numbers."""
    path = listed.path.with_name("notes.json")
    if not path.is_file() or f'"{LABEL_STUDIO}"' not in (text := read_text(path, MAX_SMALL_FILE_BYTES)):
        return listed
    try:
        categories = parse_json(text, path)["categories"]
        names = _numbered({each["id"]: each["name"] for each in categories}, path)
    except (KeyError, TypeError):
        raise InputError(f'{path}: needs "categories", each with an id and a name. Export again.') from None
    if list(names) != list(range(len(names))):  # otherwise the list stands, which people edit
        listed = ClassFile(path, names)
    return replace(listed, has_keypoints=any("keypoints" in each for each in categories), tool=LABEL_STUDIO)


def _numbered(names: Any, path: Path) -> dict[int, str]:
    try:
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(index): words(name, f"{path}: the name of class {index}") for index, name in pairs}
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path}: names must be a list of classes, or map each number to one.") from None
