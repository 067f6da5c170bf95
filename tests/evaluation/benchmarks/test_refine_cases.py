import json
from collections import Counter

import pytest

from sightcheck.core.errors import InputError
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refine_cases import load_cases
from sightcheck.evaluation.benchmarks.sampling import spread

LINE = {"tag": "colors", "include": [{"class": "cake", "count": 1, "color": "red"}], "prompt": "a red cake"}
ENTRY = {"Prompt": "A dog.", "Checklist": [{"question": "Is there a dog?"}]}


def read(path, text):
    path.write_bytes(text.encode())
    return load_cases(Options(data=str(path)))[1]


def rule(**changes):
    return LINE | {"include": [LINE["include"][0] | changes]}


def test_the_published_files_are_read_whole_and_a_limit_spreads_over_the_tags(shared_data):
    title, cases = load_cases(Options(data=str(shared_data / "geneval")))
    assert (title, len(cases), cases[-1].id) == ("GenEval prompts", 553, "00552")
    fewer, more = (spread(cases, limit, lambda case: case.slice) for limit in (14, 15))
    assert list(Counter(case.slice for case in fewer).values()) == [3, 3, 2, 2, 2, 2]
    assert set(fewer) < set(more)
    title, cases = load_cases(Options(data=str(shared_data / "corebench")))
    assert (title, len(cases), {case.slice for case in cases}) == ("T2I-CoReBench prompts", 90, {"C-MI"})


def test_files_as_users_save_them_give_the_same_cases(tmp_path):
    clean = read(tmp_path / "a.jsonl", json.dumps(LINE))
    assert (
        read(tmp_path / "a.jsonl", f"\ufeff{json.dumps(rule(count='1.0', position=None))}\r\n\r\n") == clean
    )
    assert read(tmp_path / "a.json", json.dumps([LINE | {"exclude": None}], indent=2)) == clean


def test_a_folder_holds_several_dimensions_but_one_benchmark(tmp_path):
    for name in ("C-MI", "R-LR"):
        (tmp_path / f"{name}.json").write_text(json.dumps({f"{name}-001": ENTRY}))
    assert [case.slice for case in load_cases(Options(data=str(tmp_path)))[1]] == ["C-MI", "R-LR"]
    (tmp_path / "z.jsonl").write_text(json.dumps(LINE))
    with pytest.raises(InputError, match=r"z\.jsonl is GenEval's"):
        load_cases(Options(data=str(tmp_path)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rule(count=0), "line 1: include, rule 1: count is 0"),
        (rule(color="teal"), "color is 'teal'"),
        (rule(position=["above", 0]), "an earlier rule's number"),
        (LINE | {"include": []}, "any picture would be right"),
        ({"text": "a cake"}, "line 1: no `prompt`"),
        ({"../up": ENTRY}, "an id names a folder"),
        ({"C-MI-001": ENTRY | {"Checklist": []}}, "'C-MI-001': Checklist is"),
        (
            f'{{"C-MI-001": {json.dumps(ENTRY)}, "C-MI-001": {json.dumps(ENTRY)}}}',
            "'C-MI-001' is there twice",
        ),
    ],
)
def test_a_fault_is_named_with_its_place(content, message, tmp_path):
    with pytest.raises(InputError, match=f"data.json.*{message}"):
        read(tmp_path / "data.json", content if isinstance(content, str) else json.dumps(content))
