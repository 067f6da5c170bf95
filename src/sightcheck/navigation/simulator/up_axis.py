"""Which axis is up in a scene file. glTF says Y, but Matterport's scans are stored with Z up."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sightcheck.core.errors import InputError
from sightcheck.navigation.habitat_format import read_as
from sightcheck.navigation.senses import Point

Up = Literal["y", "z"]
AXES: dict[Point, Up] = {(0, 1, 0): "y", (0, 0, 1): "z"}
Z_UP_FOLDER = re.compile(r"(mp3d|hm3d)([-_].*)?")
LEVELS = 3  # as in hm3d/val/00800-TEEsavR23oF/TEEsavR23oF.glb


class _Stage(BaseModel):
    up: Point | None = None


class _Stages(BaseModel):
    default_attributes: _Stage = _Stage()


class _Dataset(BaseModel):
    stages: _Stages = _Stages()


def up_axis(path: Path, scene_id: str = "") -> Up:
    """What Habitat's nearest configuration says. With none, Z for MP3D and HM3D, and otherwise Y."""
    folders, own = path.absolute().parents[:LEVELS], path.with_suffix(".stage_config.json")
    stages = [(own, read_as(_Stage, own))] if own.is_file() else []
    for folder in folders:
        for file in sorted(folder.glob("[!.]*.scene_dataset_config.json")):
            stages.append((file, read_as(_Dataset, file).stages.default_attributes))
    for file, stage in stages:
        if stage.up is not None:
            if stage.up not in AXES:
                raise InputError(f"{file}: `up` is {list(stage.up)}, and must be [0, 1, 0] or [0, 0, 1].")
            return AXES[stage.up]
    names = [*re.split(r"[/\\]", scene_id)[:-1], *(folder.name for folder in folders)]
    return "z" if any(map(Z_UP_FOLDER.fullmatch, names)) else "y"
