"""The steps that all strategies share. Each one calls a model, and saves the trace."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from PIL import Image

from sightcheck.core.errors import InputError, SampleError, SightcheckError
from sightcheck.core.progress import say
from sightcheck.refine.areas import Pixels, fractions_of
from sightcheck.refine.counts import rival_counts
from sightcheck.refine.folder import Folder
from sightcheck.refine.pixels import patched, view_of
from sightcheck.refine.roles import Edit, Editor, Generator, Planner
from sightcheck.refine.trace import Finding, Result, Round, Status, Trace
from sightcheck.verifier.guard import Guard

MAX_CLAIMS = 64
MAX_FAILURES_IN_A_ROW = 3


class Stop(Exception):
    """Ends a run. When a model failed, its error is the cause."""

    def __init__(self, status: Status) -> None:
        self.status = status


@dataclass
class Run:
    trace: Trace
    folder: Folder | None
    generator: Generator
    editor: Editor
    planner: Planner
    verifier: Guard
    on_round: Callable[[Round], None] | None
    cancelled: Callable[[], bool] | None
    _pictures: dict[int, Image.Image] = field(default_factory=dict)
    _failures: list[Exception] = field(default_factory=list)

    @property
    def best(self) -> Round:
        return self.trace.rounds[self.trace.best]

    @property
    def rounds_left(self) -> int:
        return self.trace.budget - self.trace.edits

    def picture(self, round: Round) -> Image.Image:
        if round.number not in self._pictures:
            assert self.folder and round.picture  # the round is from before a resume
            self._pictures[round.number] = self.folder.read(round.picture)
        return self._pictures[round.number]

    def start(self, given: Image.Image | None) -> None:
        """The claims, then the first picture and its verdicts, unless the trace has them."""
        if not self.trace.claims:
            with self._asking("planner failed"):
                claims = list(dict.fromkeys(self.planner.split(self.trace.setup.prompt)))
                if not 1 <= len(claims) <= MAX_CLAIMS:
                    raise InputError(
                        f"The prompt gives {len(claims)} claims. It must give 1 to {MAX_CLAIMS}."
                    )
            self.trace.claims = claims
        self.save()  # before any picture, so that the folder is known as this run's
        if not self.trace.rounds and given is not None:
            self._record(Round(number=0, kind="given"), given)
        elif not self.trace.rounds:
            with self._asking("generator failed"):
                first = self._generated(self.trace.setup.seed)
            self._record(Round(number=0, kind="generated", seed=self.trace.setup.seed), first)
        if self.best.result == "unchecked":
            self.check(self.best)
            self.settle(self.best, "kept", "")

    def generate(self) -> None:
        round = Round(number=len(self.trace.rounds), kind="generated", seed=self._next_seed)
        with self._attempting(round, "generator failed"):
            picture = self._generated(self._next_seed)
        if round.result != "failed":
            self._record(round, picture)

    def plan(self, parent: Round, claim: str, failed: Sequence[Edit]) -> Edit | None:
        view = view_of(self.picture(parent))
        verdicts = {finding.claim: finding.verdict(view.size) for finding in parent.findings}
        with self._asking("planner failed"):
            return self.planner.plan(view, claim, verdicts, failed)

    def edit(self, parent: Round, edit: Edit, box: Pixels | None) -> None:
        before, seed = self.picture(parent), self._next_seed
        number, region = len(self.trace.rounds), box and fractions_of(box, before.size)
        round = Round(number=number, kind="edited", seed=seed, parent=parent.number, edit=edit, box=box)
        with self._attempting(round, "editor failed"):
            edited = _picture_from(
                self.editor.edit(view_of(before), edit.instruction, region, seed, edit.outcome)
            )
            if edited.size != before.size:
                sizes = [f"{image.width}x{image.height}" for image in (edited, before)]
                raise SampleError("The editor returned {} pixels for a picture of {}.".format(*sizes))
        if round.result == "failed":
            return
        after = patched(before, edited, box or (0, 0, *before.size))
        self._record(round, after or before)
        if after is None:  # asked again, a verifier that samples could pass the very same pixels
            round.findings = parent.findings
            self.settle(round, "undone", "It changed no pixel.")

    def check(self, round: Round) -> None:
        view, claims = view_of(self.picture(round)), self.trace.claims
        with self._asking("verifier failed"):
            verdicts = zip(claims, self.verifier.check_all(view, claims), strict=True)
            round.findings = [Finding.of(claim, verdict, view.size) for claim, verdict in verdicts]
        for finding in round.findings:
            self.notify(finding.notice)

    def cross_check_counts(self) -> None:
        """Of a picture that passed. No edit could help where the verifier cannot count, so none follows."""
        if self.trace.unconfirmed is not None or not (rivals := rival_counts(self.trace.claims)):
            return
        with self._asking("verifier failed"):
            verdicts = self.verifier.check_all(view_of(self.picture(self.best)), list(rivals.values()))
            self.trace.unconfirmed = [
                claim for claim, rival in zip(rivals, verdicts, strict=True) if rival.ok
            ]

    def settle(self, round: Round, result: Result, reason: str) -> None:
        round.result, round.reason = result, reason
        if result == "kept":
            self.trace.best, self.trace.given_up = round.number, []
        needed = {0, self.trace.best} | {r.number for r in self.trace.rounds if r.result == "on trial"}
        self._pictures = {number: image for number, image in self._pictures.items() if number in needed}
        self.save()
        if self.on_round:
            self.on_round(round)

    def notify(self, notice: str | None) -> None:
        if notice and notice not in self.trace.notices:
            self.trace.notices.append(notice)

    def save(self) -> None:
        if self.folder:
            self.folder.save(self.trace)

    def require_an_answer(self, status: Status) -> None:
        """A run in which every call of the image model failed did not merely run out of rounds."""
        if self._failures and len(self._failures) == self.trace.edits:
            raise Stop(status) from self._failures[-1]

    @property
    def _next_seed(self) -> int:
        # Hashed, since with seed + round, neighbouring seeds would share all their draws but one.
        digest = hashlib.sha256(f"{self.trace.setup.seed} {len(self.trace.rounds)}".encode()).digest()
        return int.from_bytes(digest[:4]) >> 1

    def _generated(self, seed: int) -> Image.Image:
        return _picture_from(self.generator.generate(self.trace.setup.prompt, seed))

    def _record(self, round: Round, picture: Image.Image) -> None:
        """The picture is saved before it is checked, so that a resumed run does not pay for it again."""
        round.size = picture.size
        round.picture = self.folder.add(round.number, picture) if self.folder else None
        self._pictures[round.number], self._failures = picture, []
        self.trace.rounds.append(round)
        self.save()

    @contextmanager
    def _asking(self, status: Status) -> Iterator[None]:
        if self.cancelled and self.cancelled():
            raise Stop("cancelled")
        try:
            yield
        except Exception as error:
            raise Stop(status) from error

    @contextmanager
    def _attempting(self, round: Round, status: Status) -> Iterator[None]:
        """A failure of the image model costs its round. It ends the run only when more would follow."""
        with self._asking(status):
            try:
                yield
            except Exception as error:
                self._failures.append(error)
                self.trace.rounds.append(round)
                self.settle(round, "failed", describe(error))
                if getattr(error, "stops_run", False) or len(self._failures) >= MAX_FAILURES_IN_A_ROW:
                    raise


def describe(error: BaseException) -> str:
    """For the trace. Another library's message may quote a key or a path, so it is shown and not kept."""
    if isinstance(error, SightcheckError):
        return str(error)
    say(f"{type(error).__name__}: {error}")
    return f"It raised {type(error).__name__}."


def _picture_from(answer: object) -> Image.Image:
    if not isinstance(answer, Image.Image) or 0 in answer.size:
        raise SampleError(f"The image model returned no picture, but {type(answer).__name__}.")
    return view_of(answer)
