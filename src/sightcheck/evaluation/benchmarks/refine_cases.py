"""The prompts that `refine` is scored on: generated ones, GenEval's, or T2I-CoReBench's."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief, words
from sightcheck.core.samples import GENERATED
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import parse_rows
from sightcheck.evaluation.benchmarks.refine_geneval import Rules, read_rules
from sightcheck.refine.world import Prompt, draw_prompts

GENERATED_TITLE, GENEVAL, COREBENCH = (
    "sightcheck generated prompts",
    "GenEval prompts",
    "T2I-CoReBench prompts",
)
GENERATED_CASES = 200
MAX_FILE_BYTES = 2**27  # the largest of the published files has under 1 MiB


@dataclass(frozen=True, slots=True)
class Case:
    id: str  # it also names a folder
    text: str  # all that the loop is given
    slice: str
    questions: tuple[str, ...]  # for a judge; a right picture gets a yes to each
    truth: Prompt | Rules | None  # for a checker that needs no judge


def load_cases(options: Options, count: int | None = None) -> tuple[str, list[Case]]:
    """The data's title and all its cases. `count` is how many are generated."""
    data = options.require_data()
    if data == GENERATED:
        prompts = draw_prompts(count or GENERATED_CASES, options.seed, options.objects)
        return GENERATED_TITLE, list(map(_generated, prompts))
    for option in ("objects", "mistake_rate"):
        if getattr(options, option) is not None:
            raise InputError(f"--{option.replace('_', '-')} is for `--data generated`. Leave it out.")
    cases: dict[str, Case] = {}
    titles = {}
    for file in _files(Path(data).expanduser()):
        title, own = _read(file)
        titles[title] = file
        if len(titles) > 1:
            raise InputError(
                f"{titles[GENEVAL]} is GenEval's, and {titles[COREBENCH]} is not. Name one file."
            )
        for case in own:
            if cases.setdefault(case.id, case) is not case:
                raise InputError(f"{file}: an earlier file of {data} also has {case.id}. Name one file.")
    return title, list(cases.values())


def geneval_id(line: int) -> str:
    """As GenEval names a prompt's folder."""
    return f"{line:05}"


def _generated(prompt: Prompt) -> Case:
    question = "Does the picture show all that the prompt asks for, and nothing that it rules out?"
    return Case(prompt.id, prompt.text, f"{prompt.objects} objects", (question,), prompt)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(
            f"{path}: no such file or folder. Name GenEval's or T2I-CoReBench's, or `generated`."
        )
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in {".json", ".jsonl"})
    if not files:
        raise InputError(f"{path}: no .json or .jsonl file in this folder.")
    return files


def _read(file: Path) -> tuple[str, list[Case]]:
    text = read_text(file, MAX_FILE_BYTES)
    # Only T2I-CoReBench has one object whose values are objects.
    if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\{', text):
        entries = parse_json(text, file)
        ids = Counter(id for id, _ in json.loads(text, object_pairs_hook=list))  # a dict keeps only the last
        if twice := [id for id in ids if ids[id] > 1]:
            raise InputError(f"{file}: {brief(twice[0])} is there twice. Give each prompt its own id.")
        return COREBENCH, [_corebench(id, entries[id], file) for id in sorted(entries)]
    cases = []
    for line, (place, row) in enumerate(parse_rows(text, file, "prompts")):
        if "prompt" not in row:
            raise InputError(
                f"{place}: no `prompt`. GenEval has a `tag`, `include` and `prompt` on each line, and "
                "T2I-CoReBench a `Prompt` and `Checklist` under each id."
            )
        tag = words(row.get("tag"), f"{place}: tag")
        rules = read_rules(row, tag, place)
        prompt = words(row["prompt"], f"{place}: prompt")
        cases.append(Case(geneval_id(line), prompt, tag, rules.questions(), rules))
    return GENEVAL, cases


def _corebench(id: str, row: object, file: Path) -> Case:
    place = f"{file}, {brief(id)}"
    if not re.fullmatch(r"\w[\w.-]{0,59}", id):
        raise InputError(
            f"{place}: an id names a folder, so it is up to 60 letters, digits, `.`, `_` and `-`."
        )
    if not isinstance(row, dict) or not {"Prompt", "Checklist"} <= row.keys():
        raise InputError(f"{place}: T2I-CoReBench has a `Prompt` and a `Checklist` under each id.")
    checklist = row["Checklist"]
    if not checklist or not isinstance(checklist, list) or not all(isinstance(q, dict) for q in checklist):
        raise InputError(f'{place}: Checklist is {brief(checklist)}. Give a list of {{"question": ...}}.')
    questions = tuple(
        words(q.get("question"), f"{place}: question {at}") for at, q in enumerate(checklist, 1)
    )
    dimension = id.rpartition("-")[0] or "all"  # C-MI of C-MI-001, as the authors' tables name it
    return Case(id, words(row["Prompt"], f"{place}: Prompt"), dimension, questions, None)
