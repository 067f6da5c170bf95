"""What a benchmark is told. Each field is the command-line option of that name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError


@dataclass(frozen=True)
class Options:
    data: str | None = None
    limit: int | None = None
    seed: int = 0  # of generated cases
    split: str | None = None
    images: Path | None = None

    model: str | None = None  # None is the workspace's verifier
    base_url: str | None = None
    frame: str | None = None
    instruction: str | None = None
    max_tokens: int = 2048
    judge: str | None = None
    judge_url: str | None = None
    concurrency: int | None = None
    timeout: float = 300.0

    verifier: str | None = None  # that guards an agent; None is the workspace's
    verifier_url: str | None = None
    verifier_frame: str | None = None

    strategy: str | None = None
    rounds: int | None = None
    objects: int | None = None
    mistake_rate: float | None = None
    editor: str | None = None
    editor_url: str | None = None
    size: str | None = None
    steps: int | None = None
    guidance: float | None = None
    planner: str | None = None
    planner_url: str | None = None

    method: str | None = None
    scale: str | None = None
    cite: int | None = None
    picture_size: int | None = None
    check_citations: bool | None = None
    small: bool | None = None
    fallback: str | None = None
    fallback_url: str | None = None

    scenes: Path | None = None
    kind: str | None = None
    detector: str | None = None
    layers: str | None = None
    max_steps: int | None = None
    navdp_url: str | None = None
    replays: int | None = None
    workers: int | None = None

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Options":
        """From the arguments of a command that has every option."""
        return cls(**{field.name: arguments[field.name] for field in fields(cls)})

    def __post_init__(self) -> None:
        # Not at the top, since `sightcheck eval --help` reads this class's defaults.
        from sightcheck.core.sections.benchmarks import MAX_GENERATED_CASES
        from sightcheck.models.opening import require_name

        if self.base_url and not self.model:
            raise InputError("--base-url needs --model, the name that the endpoint knows the model by.")
        require_name("judge", self.judge, self.judge_url)
        if self.data == "generated" and (self.limit or 0) > MAX_GENERATED_CASES:
            raise InputError(f"--limit {self.limit}: at most {MAX_GENERATED_CASES:,} cases are generated.")

    def require_data(self) -> str:
        if not self.data:
            raise InputError("--data is missing. Name the benchmark's file or folder, or `generated`.")
        return self.data


def is_hub_id(data: str) -> bool:
    """A mistyped name in a folder that is here is not sent to the hub."""
    path = Path(data)
    looks_local = path.parent.exists() or path.suffix in {".parquet", ".p"}
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", data)) and not looks_local
