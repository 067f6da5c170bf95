"""One structure's folder in BridgeEQA's layout, and the ways in which its photos are named."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import SUFFIXES
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import folded

IMAGES, GRAPH, PAIRS = "images", "scene_graph.json", "qa_pairs.json"


@dataclass(frozen=True)
class Bridge:
    folder: Path  # which scoring without a judge can do without

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def photos(self) -> dict[str, Path]:
        """By name. None is opened."""
        root = self.folder / IMAGES
        files = sorted(file for file in root.rglob("[!.]*") if file.suffix.lower() in SUFFIXES)
        return {file.relative_to(root).as_posix(): file for file in files}

    def resolve(self, mentions: Iterable[str]) -> tuple[str, ...]:
        """Each photo once, by its own name. What names no photo here stays, as a bare file name."""
        return tuple(dict.fromkeys(map(self._resolve, mentions)))

    def _resolve(self, mention: str) -> str:
        # The authors' agents cite a node by its place in their graph.
        if (node := re.fullmatch(r"(?i:node)?\s*([0-9]{1,6})", mention)) and int(node[1]) < len(self._nodes):
            mention = self._nodes[int(node[1])]
        parts = PureWindowsPath(mention).parts
        endings = (folded("/".join(parts[start:])) for start in range(len(parts)))
        known = (self._by_folded_name[ending] for ending in endings if ending in self._by_folded_name)
        return mention if mention in self.photos else next(known, parts[-1] if parts else mention)

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in self.photos}

    @cached_property
    def _nodes(self) -> list[str]:
        """In the file's own order, with the nodes that name no photo, so that places are the authors'."""
        if not (file := self.folder / GRAPH).is_file():
            return []
        try:
            return [str(node["image_name"]) for node in parse_json(read_text(file), file)["nodes"]]
        except (KeyError, TypeError):
            raise InputError(f"{file}: not a scene graph, whose `nodes` each have an image_name.") from None
