from functools import partial

import pytest

import sightcheck
from sightcheck import InputError
from sightcheck.inspection.graph import Node, SceneGraph, read_graph
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import read_traces
from sightcheck.models.small_models import is_small

QUESTION = "Where is the concrete cracked?"


def test_the_default_model_finds_the_crack_in_real_photos_by_legal_actions(shared_data):
    folder = shared_data / "defects"
    files = {"sound.jpg": folder / "sdnet/sample_06_c1_non-cracked.jpg", "wall.jpg": folder / "11_001990.jpg"}
    graph = SceneGraph({name: Node(name, "", "Concrete.") for name in files})
    result = sightcheck.inspect(Photos(files, folder), QUESTION, graph=graph)
    assert result.answer.startswith("The model sees cracks in wall.jpg")
    assert (result.citations[0], result.malformed, result.invented) == ("wall.jpg", 0, 0)
    assert "SmolVLM-256M" in result.warning and "no engineer's assessment" in result.warning


def test_a_folder_answers_again_only_under_another_setup(actor, inspector_of, tmp_path):
    model, options = actor(actor.respond("2.png")), {"out": tmp_path / "out"}
    first = inspector_of(model, method="socratic", **options).ask(QUESTION)
    assert inspector_of(model, method="socratic", **options).ask(QUESTION) == first
    assert len(model.calls) == 1
    inspector_of(model, 9, method="socratic", **options).ask(QUESTION)
    assert (len(model.calls), len(read_traces(tmp_path / "out"))) == (2, 1)


def test_no_other_run_writes_in_a_folder_while_a_question_is_being_answered(actor, inspector_of, tmp_path):
    make = partial(inspector_of, method="socratic", out=tmp_path / "out")
    first, second = make(actor(actor.respond("2.png"))), make(actor(actor.respond("3.png")), 9)

    def meanwhile(_):
        first.ask("Is there rust?")  # as another thread would, whose end must not free the folder
        for intrusion in (partial(second.ask, QUESTION), partial(make, actor())):
            with pytest.raises(InputError, match="another run is writing here"):
                intrusion()

    assert first.ask(QUESTION, on_turn=meanwhile).citations == ["2.png"]
    assert set(read_graph(tmp_path / "out/scene_graph.json").nodes) == set(first.photos)
    assert second.ask(QUESTION).citations == ["3.png"]
    assert set(read_graph(tmp_path / "out/scene_graph.json").nodes) == set(second.photos)


def test_letter_grades_of_a_users_scale_are_offered_and_read(actor, inspector_of, tmp_path):
    (scale := tmp_path / "pipes.yaml").write_text("ratings:\n  A: sound\n  B: leaking\n")
    model = actor(actor.respond("2.png", rating="b"))
    result = inspector_of(model, method="socratic", scale=scale).ask(QUESTION)
    rating = model.calls[0].schema["properties"]["step"]["properties"]["rating"]
    assert rating["anyOf"][0] == {"type": "string", "enum": ["A", "B"]}
    assert (result.rating, result.meaning) == ("B", "leaking")


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" ", {}, "Ask something"),
        ("x" * 1001, {}, "the limit is 1,000"),
        (QUESTION, {"method": "guess"}, "no method 'guess'"),
    ],
)
def test_a_bad_request_is_refused_before_the_photos_are_read(question, options, cause):
    with pytest.raises(InputError, match=cause):
        sightcheck.inspect("nowhere", question, **options)


def test_results_go_neither_among_the_photos_nor_over_a_users_graph(actor, inspector_of, tmp_path):
    (tmp_path / "scene_graph.json").write_text("mine")
    for out, cause in ((tmp_path / "site" / "out", "among the photos"), (tmp_path, "overwritten")):
        with pytest.raises(InputError, match=cause):
            inspector_of(actor(), out=out)


def test_a_model_is_small_by_the_largest_size_in_its_name():
    small = ["HuggingFaceTB/SmolVLM-256M-Instruct", "Qwen/Qwen2.5-VL-3B-Instruct", "qwen3-vl:2b", "smolvlm"]
    large = ["Qwen/Qwen3-VL-30B-A3B-Instruct", "gpt-4o-mini", "Qwen2.5-VL-7B-Instruct-1M", "1b/llava"]
    assert [name for name in small + large if is_small(name)] == small
