"""Ask questions of one inspection's photos."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, cast

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import shareable_identity
from sightcheck.core.pictures import picture_key
from sightcheck.core.progress import track
from sightcheck.core.requests import require_text
from sightcheck.core.sections.policy import ModelParams
from sightcheck.inspection.checking import Checker
from sightcheck.inspection.folder import Folder, require_free
from sightcheck.inspection.graph import SceneGraph, graph_for
from sightcheck.inspection.loop import Loop
from sightcheck.inspection.methods.guided import Guided
from sightcheck.inspection.methods.method import Agent, Case
from sightcheck.inspection.methods.omissions import omissions
from sightcheck.inspection.methods.one_look import OneLook
from sightcheck.inspection.methods.roaming import Roaming
from sightcheck.inspection.photos import Photos, open_photos
from sightcheck.inspection.photos.collection import printable
from sightcheck.inspection.scales import Scale, open_scale
from sightcheck.inspection.trace import DEFAULT_METHOD, METHODS, Method, Setup, Trace, Turn
from sightcheck.models.conversation import ChatModel
from sightcheck.models.opening import open_chat_model, require_name
from sightcheck.models.small_models import is_small
from sightcheck.verifier.guard import Guard, guard_wanted, open_guard

DEFAULT_MODEL = ModelParams().name
MAX_QUESTION_CHARACTERS = 1000
PICTURE_SIZE, SMALL_PICTURE_SIZE = 1024, 384
Inspection = Trace
Place = str | os.PathLike[str]


class Inspector:
    """Holds the model, the graph and the verifier for many questions. Threads may share one.

    `check_citations` is on when a `verifier` is given, and `small` follows the model's name.
    """

    def __init__(
        self,
        photos: Place | Photos,
        *,
        model: str | ChatModel | None = None,
        base_url: str | None = None,
        method: str = DEFAULT_METHOD,
        scale: Place | Scale = "nbi",
        verifier: Place | Guard | None = None,
        check_citations: bool | None = None,
        graph: SceneGraph | None = None,
        small: bool | None = None,
        constrained: bool = True,
        out: Place | None = None,
    ) -> None:
        _check_method(method)
        scale = scale if isinstance(scale, Scale) else open_scale(scale)
        self.photos = photos if isinstance(photos, Photos) else open_photos(photos)
        if out is not None:
            require_free(Path(out), self.photos)
        self.model = open_inspection_model(model, base_url) if isinstance(model, str | None) else model
        guard = _guard(verifier, check_citations)
        self._checker = Checker(guard) if guard else None
        self.graph = None if method == "multi-frame" else graph or graph_for(self.photos, self.model)
        if self.graph and set(self.graph.nodes) != set(self.photos):
            raise InputError(f"{self.photos.source}: the graph that was given is of other photos.")
        self._keys = {name: picture_key(self.photos[name]) for name in track(self.photos, "Reading photos")}
        roles = {"model": self.model} | ({"verifier": guard} if guard else {})
        content = ascii([self._keys, self.graph and self.graph.nodes])
        self._setup = Setup(
            question="",
            method=cast(Method, method),
            models={role: shareable_identity(one) for role, one in roles.items()},
            source=printable(self.photos.source.resolve().name),
            photos=hashlib.sha256(content.encode()).hexdigest()[:32],
            scale=scale,
            small=is_small(self.model.identity["name"]) if small is None else small,
            constrained=constrained,
        )
        self._folder: Folder | None = None
        if out is not None:
            with self.saving_in(Path(out)) as folder:
                folder.prepare()

    @contextmanager
    def saving_in(self, path: Path) -> Iterator[Folder]:
        """Save there from now on. Other runs are kept out for the block, and later for each question."""
        self._folder = Folder(path, self.photos, self._keys, self.graph)
        with self._folder.held():
            yield self._folder

    def setup(self, question: str) -> Setup:
        check_request(question)
        return self._setup.model_copy(update={"question": " ".join(question.split())})

    def ask(
        self,
        question: str,
        *,
        id: str | None = None,
        number: int = 0,
        on_turn: Callable[[Turn], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Inspection:
        """A question that the folder has answered under the same setup is not asked again."""
        trace = Trace(setup=self.setup(question), id=id, number=number)
        with self._folder.held() if self._folder else nullcontext():
            if self._folder:
                self._folder.prepare()
                if earlier := self._folder.answered(trace):
                    earlier.number = number
                    self._save(earlier)
                    return earlier
            self._answer(trace, on_turn, cancelled or (lambda: False))
        return trace

    def _answer(
        self, trace: Trace, on_turn: Callable[[Turn], None] | None, cancelled: Callable[[], bool]
    ) -> None:
        def record(turn: Turn) -> None:
            self._save(trace)
            if on_turn:
                on_turn(turn)

        case = Case(trace.setup, self.photos)
        loop = Loop(case, self._agent(case), self.model, self._checker, trace)
        try:
            loop.run(record, cancelled)
            if self.graph and isinstance(loop.agent, Guided) and trace.status == "answered":
                trace.notices += omissions(trace, self.graph)
        finally:
            self._save(trace)

    def _agent(self, case: Case) -> Agent:
        method = case.setup.method
        if not (self.graph and method in ("emvr", "emvr-photos")):
            return OneLook(case, self.graph, with_photos=method != "socratic")
        if case.setup.small:
            return Guided(case, self.graph, self.model, with_photos=method == "emvr-photos")
        return Roaming(case, self.graph, with_photos=method == "emvr-photos")

    def _save(self, trace: Trace) -> None:
        if self._folder:
            self._folder.save(trace)


def inspect(
    photos: Place | Photos,
    question: str,
    *,
    on_turn: Callable[[Turn], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
    **options: Any,
) -> Inspection:
    """Answer one question, with the photos that prove it. The options are `Inspector`'s."""
    check_request(question)
    return Inspector(photos, **options).ask(question, on_turn=on_turn, cancelled=cancelled)


def open_inspection_model(
    name: str | None = None,
    base_url: str | None = None,
    at_once: int | None = None,
    picture_size: int | None = None,
    **options: Any,
) -> ChatModel:
    """The other options are `open_chat_model`'s."""
    if name is None and base_url is not None:
        raise InputError("An endpoint was given without a model. Name the model that it serves.")
    name = DEFAULT_MODEL if name is None else name
    if picture_size is None:
        picture_size = SMALL_PICTURE_SIZE if is_small(name) else PICTURE_SIZE
    return open_chat_model(name, base_url, at_once=at_once, picture_size=picture_size, **options)


def open_fallback(name: str | None, url: str | None, **options: Any) -> ChatModel | None:
    require_name("fallback", name, url)
    return open_inspection_model(name, url, role="fallback", **options) if name else None


def check_request(question: str, method: str = DEFAULT_METHOD) -> None:
    """What can be refused before any model is loaded."""
    require_text(question, "question", MAX_QUESTION_CHARACTERS, "Ask something about the photos.")
    _check_method(method)


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")


def _guard(verifier: Place | Guard | None, choice: bool | None) -> Guard | None:
    if not guard_wanted(verifier, choice=choice):
        return None
    return open_guard(verifier) if isinstance(verifier, str | os.PathLike | None) else verifier
