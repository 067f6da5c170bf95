"""The questions that `--data` names: a data set's, or generated ones."""

import math
from collections.abc import Sequence
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.samples import GENERATED
from sightcheck.evaluation.benchmarks.inspection_cases import Case, read_cases, require_on_scale
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.inspection.scales import Scale
from sightcheck.inspection.world import QUESTIONS, write_inspections

STRUCTURES = 6


def load_cases(options: Options, scale: Scale, scratch: Path, count: int | None) -> Sequence[Case]:
    """Generated ones are `count` in number, and their photos are drawn into `scratch`."""
    if (data := options.require_data()) != GENERATED:
        cases = read_cases(Path(data), options.split)
    elif options.split:
        raise InputError("--split means nothing to generated inspections. --seed chooses them.")
    else:
        structures = math.ceil(count / QUESTIONS) if count else STRUCTURES
        if not (folder := scratch / GENERATED / f"{structures}-of-seed-{options.seed}").exists():
            write_inspections(folder, structures, options.seed)
        cases = read_cases(folder)[:count]
    require_on_scale(cases, scale, data)
    return cases
