"""Finding the scene that an episode names."""

import os
from pathlib import Path, PurePosixPath

from sightcheck.core.errors import InputError
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.simulator.scene import Scene, load_scene
from sightcheck.navigation.simulator.up_axis import up_axis


def find_scene(episode: Episode, scenes: Path | None, near: Path | None = None) -> Path | None:
    """Under `scenes`, or else around the episode file `near`. A plain .glb is taken before a .basis.glb."""
    parts = PurePosixPath(episode.scene.replace("\\", "/").lstrip("/")).parts
    # The scenes folder may be any level of the id's path, such as scene_datasets, hm3d or val.
    tails = [Path(*parts[start:]) for start in range(len(parts))]
    if scenes:
        places = [scenes / tail for tail in tails if ".." not in tail.parts]
    else:
        around = [near.resolve(), *near.resolve().parents] if near else []
        places = [Path(episode.scene), *(folder / tail for folder in around for tail in tails[:1])]
        places += [folder / "scene_datasets" / tail for folder in around for tail in tails]
    plain = [place.parent / place.name.replace(".basis.glb", ".glb") for place in places]
    # Path.is_file raises an error for a name that is too long.
    return next(filter(os.path.isfile, plain + places), None)


def open_scene(episode: Episode, scenes: Path | None, near: Path | None = None) -> Scene:
    path = find_scene(episode, scenes, near)
    if path is None:
        where = f"under {scenes}" if scenes else "near the episodes"
        raise InputError(
            f"Episode {episode.id}: its scene {episode.scene} is not {where}. "
            "Name the folder that holds it with --scenes."
        )
    return load_scene(path, up_axis(path, episode.scene))
