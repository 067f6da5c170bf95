"""Which model is served: a pinned one, or whichever an alias names."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import Version, download, look_up, resolve, verifier_digest
from sightcheck.core.progress import say
from sightcheck.models.backbone import choose_device, load_backbone, model_folder
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.verifier.saving import Description, read_description
from sightcheck.verifier.verifier import Verifier

FIRST_PAUSE, LONGEST_PAUSE = 6, 720  # polls before a version that failed is tried again


@dataclass
class Standing:
    """How following an alias goes."""

    failed_version: str | None = None
    registry_reachable: bool | None = None


class Follower:
    def __init__(self, model: ModelThread, base_url: str | None, metrics: Metrics) -> None:
        self._model, self._base_url, self._metrics = model, base_url, metrics
        self.standing = Standing()
        metrics.behind.set_function(lambda: self.standing.failed_version is not None)
        metrics.unreachable.set_function(lambda: self.standing.registry_reachable is False)
        self._serving: Version | None = None
        self._failed: Version | None = None
        self._pause = self._polls_to_skip = 0
        self._stopped = Event()
        self._thread: Thread | None = None

    def serve(self, name: str) -> None:
        """What the name stands for now."""
        if name.isdecimal() and not Path(name).exists():
            raise InputError(
                f"{name}: no such folder. A registered version is named as models:/verifier/{name}."
            )
        self._switch(*resolve(name))

    def serve_alias_or(self, alias: str, folder: Path) -> None:
        """The folder may hold a model that the gate refused, so it never stands in for a champion."""
        if version := look_up(alias):
            self._switch(download(version), version)
        else:
            self._switch(folder, None)
            say(f"{folder} answers until `sightcheck promote` gives {alias} a version.")

    def follow(self, alias: str, seconds: float) -> None:
        """On a thread of its own, so that an MLflow that hangs holds up no request."""

        def keep_polling() -> None:
            while not self._stopped.wait(seconds):
                self.poll(alias)

        if self.standing.registry_reachable is None:
            self.standing.registry_reachable = True
        self._thread = Thread(target=keep_polling, name="follower", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join(timeout=2)  # no longer, since MLflow may hang

    def poll(self, alias: str) -> None:
        try:
            wanted = look_up(alias)
        except SightcheckError as error:
            if self.standing.registry_reachable is not False:
                say(f"{error}\nThe model stays as it is until MLflow answers.")
            self.standing.registry_reachable = False
            return
        if self.standing.registry_reachable is False:
            say("MLflow answers again.")
        self.standing.registry_reachable = True
        if wanted is None or wanted == self._serving:
            self._note_failure(None)
        elif wanted == self._failed and self._polls_to_skip and self._model.served.is_up():
            # Once vLLM has dropped the old weights there is nothing to lose, and it may have the new.
            self._polls_to_skip -= 1
        else:
            self._attempt(wanted)

    def _attempt(self, wanted: Version) -> None:
        try:
            self._switch(download(wanted), wanted)
        except Exception as error:  # whatever it is, the old model serves on and the polling goes on
            self._pause = min(2 * self._pause, LONGEST_PAUSE) if wanted == self._failed else FIRST_PAUSE
            self._polls_to_skip = self._pause
            self._metrics.switches.labels("failed").inc()
            self._note_failure(wanted)
            say(f"{wanted.uri} failed, so it is not served. It will be tried again. {error}")
        else:
            self._metrics.switches.labels("done").inc()
            self._note_failure(None)
            say(f"{wanted.uri} now answers.")

    def _switch(self, folder: Path, version: Version | None) -> None:
        description = read_description(folder)
        model_folder(description.model)  # a new base model is fetched while the old one answers
        if beside := not self._base_url and _can_start_beside(description):
            self._model.between_batches(partial(load_backbone, description.model))  # often loaded already
        label = str(version.number) if version else f"local-{verifier_digest(folder)[:12]}"
        name = version.served_name if version else None
        load = partial(Verifier.load, folder, base_url=self._base_url, served_name=name)
        self._model.switch(load, label, beside=beside)
        self._serving = version

    def _note_failure(self, version: Version | None) -> None:
        self._failed, self.standing.failed_version = version, str(version.number) if version else None


def _can_start_beside(description: Description) -> bool:
    """Whether, once its base model is loaded, its own loading and trial cannot disturb a running batch."""
    if description.policy.kind == "head":  # without text layers, it has its own copy of what it runs
        return not any(description.policy.head.text_layers)
    # It only reads the base model. On a GPU, the two threads could both be recording CUDA graphs.
    return choose_device(description.model) == "cpu"
