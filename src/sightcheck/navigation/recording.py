"""Keeps an episode's trace. A turn is appended to a log when it ends, and the whole is written once."""

from pathlib import Path

import numpy as np
from PIL import Image

from sightcheck.core.files import atomic_file
from sightcheck.core.traces import TRACE
from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.state import State
from sightcheck.navigation.planners.protocol import Proposal, Ruling
from sightcheck.navigation.senses import Action, Observation, Pose
from sightcheck.navigation.trace import LOG, FloorPicture, Frame, Seen, Step, Thing, Trace, Turn

FRAME_PIXELS = 640
NO_LANDMARK = "The instruction ends at no object, so the stop gate can check only progress."


class Recorder:
    def __init__(self, trace: Trace, folder: Path | None) -> None:
        self.trace, self.folder = trace, folder
        self._latest: Step | None = None

    def begin(self, state: State) -> None:
        self.trace.subgoals = state.progress.subgoals
        if state.progress.subgoals[-1].landmark is None:
            self.trace.notices.append(NO_LANDMARK)
        if self.folder:
            pictures = [*self.folder.glob("frames/v[0-9]*.jpg"), *self.folder.glob("floors/[0-9]*.png")]
            for former in [self.folder / LOG, *pictures]:
                former.unlink(missing_ok=True)
            self.trace.write(self.folder / TRACE)

    def begin_turn(self, state: State, proposal: Proposal | None, ruling: Ruling) -> Turn:
        id = proposal.target if proposal else None
        target = state.find(id)
        seen = [Seen(label=d.label, score=d.score, box=d.box.coordinates) for d in state.detections]
        turn = Turn(
            step=state.step,
            position=state.pose.position,
            heading=state.pose.heading,
            subgoal=state.progress.active.id,
            frame=Frame(view=state.view, picture=self._keep_frame(state), seen=seen),
            proposal=proposal,
            ruling=ruling,
            goal=state.position_of(id),
            label=target.label if isinstance(target, Entity) else "",
        )
        self.trace.turns.append(turn)
        return turn

    def acted(self, pose: Pose, action: Action | None) -> None:
        if action is not None:
            self._latest = Step(position=pose.position, heading=pose.heading, action=action)
            self.trace.turns[-1].steps.append(self._latest)

    def felt(self, observation: Observation) -> None:
        if self._latest:
            self._latest.collided, self._latest = observation.collided, None

    def end_turn(self, turn: Turn) -> None:
        if self.folder:
            with (self.folder / LOG).open("a", encoding="utf-8") as log:
                log.write(turn.model_dump_json() + "\n")

    def finish(self, state: State | None) -> None:
        if state:
            self.trace.objects = [
                Thing(id=e.id, label=e.label, position=e.position, confidence=e.confidence(e.label))
                for e in state.entities.values()
            ]
        if self.folder is None:
            return
        # Counted from the lowest, since the map's own numbers are negative below the start.
        for number, floor in enumerate(state.map.pictures() if state else ()):
            name = f"floors/{number}.png"
            with atomic_file(self.folder / name) as draft:
                draft.write_bytes(floor.png)
            picture = FloorPicture(height=floor.height, corner=floor.origin, cell=floor.cell, picture=name)
            self.trace.floors.append(picture)
        self.trace.write(self.folder / TRACE)
        (self.folder / LOG).unlink(missing_ok=True)

    def _keep_frame(self, state: State) -> str | None:
        if self.folder is None:
            return None
        pixels, depth, name = state.observation.colour, state.observation.depth, f"frames/{state.view}.jpg"
        if pixels is None:
            assert depth is not None
            pixels = (255 * np.where(depth > 0, 1 - depth / state.robot.max_depth, 0).clip(0, 1)).astype(
                np.uint8
            )
        picture = Image.fromarray(pixels)
        picture.thumbnail((FRAME_PIXELS, FRAME_PIXELS))
        with atomic_file(self.folder / name) as draft:
            picture.save(draft, "JPEG")
        return name
