"""An agent's record of its work: stamped with a version, saved whole, and checked when it is read."""

from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_json

TRACE, PAGE = "trace.json", "index.html"
TRACES = "traces"  # where a folder holds one for each question or sample


class SavedTrace(BaseModel):
    kind: ClassVar[str]  # for messages, as in "a refinement"
    version: Literal[1] = 1

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            return cls.model_validate_json(file.read_bytes())
        except FileNotFoundError:
            raise InputError(f"{file}: no such file.") from None
        except ValidationError as error:
            known, first = cls.model_fields["version"].default, error.errors()[0]
            stamp = first["input"] if first["loc"] == ("version",) else None
            later = isinstance(stamp, int) and stamp > known
            advice = "A later sightcheck may have written it: upgrade" if later else "Move it"
            cause = f"not the trace of {cls.kind} in format version {known}"
            raise InputError(f"{file}: {cause}. {advice}, or use another folder.") from None

    def write(self, file: Path) -> None:
        write_json(file, self.model_dump(mode="json"))
