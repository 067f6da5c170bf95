"""A copy of a job's checkpoints in an object store, from which its next attempt resumes."""

from pathlib import Path

from sightcheck.release.rayjob.store import Place

# Written last and removed first, since an object store cannot rename a folder. It lists the step's files.
WHOLE = "whole"


class CheckpointMirror:
    def __init__(self, folder: Path, copies: Place) -> None:
        self._folder, self._copies = folder, copies
        self._stored: set[Path] = set()

    def restore(self) -> None:
        for name in self._copies.names():
            if listed := (self._copies / name / WHOLE).read():
                step = Path(*name.split("+"))
                for file in listed.decode().split():
                    (self._copies / name / file).download(self._folder / step / file)
                self._stored.add(step)

    def update(self) -> None:
        """Old steps go first, since a checkpoint is of no use without the best one before it."""
        steps = {path.relative_to(self._folder) for path in self._folder.glob("*/*/step-*")}
        for step in sorted(steps - self._stored, key=lambda step: int(step.name.removeprefix("step-"))):
            copy, files = self._copies / _flat(step), sorted((self._folder / step).iterdir())
            for file in files:
                (copy / file.name).upload(file)
            if files != sorted((self._folder / step).iterdir()):  # the trainer is dropping it
                return
            (copy / WHOLE).write("\n".join(file.name for file in files))
            self._stored.add(step)
        for step in self._stored - steps:
            (self._copies / _flat(step) / WHOLE).remove()
            (self._copies / _flat(step)).remove()
            self._stored.remove(step)


def _flat(step: Path) -> str:
    return "+".join(step.parts)
