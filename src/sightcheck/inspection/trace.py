"""The record of one question: each turn, each check of a citation, and the answer."""

# ruff: noqa: RUF012  (pydantic copies defaults, but ruff does not see that SavedTrace is its model)

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field

from sightcheck.core.traces import TRACES, SavedTrace
from sightcheck.inspection.scales import Rating, Scale
from sightcheck.models.conversation import Completion

Method = Literal["multi-frame", "socratic", "multi-frame-graph", "emvr", "emvr-photos"]
METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_METHOD: Method = "emvr"
Action = Literal["MOVE", "COMPARE", "REASON", "RESPOND"]
Status = Literal["running", "answered", "no answer", "cancelled", "model failed", "verifier failed"]


class Check(BaseModel):
    """The verifier's verdict on one cited photo."""

    photo: str
    claim: str
    ok: bool
    confidence: float  # that this verdict is right
    boxes: list[tuple[float, float, float, float]] = []  # what it disputes, in fractions of the photo
    notice: str | None = None  # why the verdict is not a trained verifier's own


class Turn(BaseModel):
    number: int  # from 1
    action: Action | None  # None when the reply was no legal action
    photos: list[str] = []  # where it moved to, what it looked at, or what it cited
    note: str = ""  # what the model saw there, or its answer
    relevance: dict[str, float] = {}  # by photo, from 0 to 1: how surely it shows what is asked
    checks: list[Check] = []  # of a RESPOND's citations
    fault: str | None = None  # what was wrong with the reply
    invented: list[str] = []  # names that it cited but was never shown; they are dropped
    showings: int = 0  # pictures in this turn's prompts
    image_tokens: int = 0  # 0 from a server that does not count them
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def charge(self, completion: Completion, showings: int) -> None:
        self.showings += showings
        self.image_tokens += completion.image_tokens
        self.prompt_tokens += completion.prompt_tokens
        self.completion_tokens += completion.completion_tokens


class Setup(BaseModel):
    """What decides an answer."""

    question: str
    method: Method
    models: dict[str, dict[str, str]]  # by role: "model", and "verifier" when citations are checked
    source: str  # the name of the folder or report
    photos: str  # a digest of their names, their content and their graph
    scale: Scale
    small: bool = False  # the model is one, so the harness leads its search
    constrained: bool = True

    def settings(self) -> dict[str, object]:
        """What the questions of one report share."""
        own = self.model_dump(exclude={"question", "models", "source", "photos"})
        return own | self.models | {"photos or graph": self.photos}


class Trace(SavedTrace):
    kind = "an inspection"

    setup: Setup
    id: str | None = None  # the question's, where it came from a file
    number: int = 0  # its place among the folder's questions
    status: Status = "running"
    error: str | None = None  # why a model failed, when the status says that one did
    turns: list[Turn] = []
    answer: str = ""
    rating: Rating | None = None
    meaning: str | None = None  # of the rating, on its scale
    citations: list[str] = []
    supported: bool | None = False  # None when there are citations, and no verifier checked them
    notices: list[str] = []
    # Reduced copies of the photos that the turns name, relative to the folder.
    pictures: dict[str, Annotated[str, Field(pattern=r"^photos/[0-9a-f]+\.jpg$")]] = {}

    @property
    def model(self) -> str:
        return self.setup.models["model"]["name"]

    @property
    def warning(self) -> str:
        return caution([self.model])

    @property
    def scale(self) -> Scale:
        return self.setup.scale

    @property
    def image_tokens(self) -> int:
        return sum(turn.image_tokens for turn in self.turns)

    @property
    def showings(self) -> int:
        return sum(turn.showings for turn in self.turns)

    @property
    def malformed(self) -> int:
        """Replies that broke their schema. Some could still be used, without the names that they invented."""
        return sum(turn.fault is not None for turn in self.turns)

    @property
    def invented(self) -> int:
        """Citations that the model tried to make of photos that it was never shown."""
        return sum(len(turn.invented) for turn in self.turns)

    @property
    def checks(self) -> dict[str, Check]:
        """The last verdict on each photo that was ever cited."""
        return {check.photo: check for turn in self.turns for check in turn.checks}

    def summary(self) -> dict[str, Any]:
        """What `sightcheck inspect --json` prints."""
        told = {"answer", "rating", "meaning", "citations", "supported", "status", "notices"}
        return self.model_dump(include=told) | {
            "question": self.setup.question,
            "method": self.setup.method,
            "model": self.model,
            "disputed": [check.model_dump(exclude={"ok"}) for check in self.checks.values() if not check.ok],
            "turns": len(self.turns),
            "image_tokens": self.image_tokens,
        }


def caution(models: Iterable[str]) -> str:
    return (
        f"Answered by {' and '.join(dict.fromkeys(models))}. Any model can be wrong, and a small model's "
        "rating is no engineer's assessment. Check the photos before you act on it."
    )


def read_traces(folder: Path) -> list[Trace]:
    """A folder's traces, in the order of its questions."""
    traces = [Trace.read(file) for file in sorted((folder / TRACES).glob("*.json"))]
    return sorted(traces, key=lambda trace: trace.number)
