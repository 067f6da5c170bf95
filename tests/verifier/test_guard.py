import pytest
from PIL import Image

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SampleError
from sightcheck.verifier.guard import open_guard

PICTURE = Image.new("RGB", (200, 100), "red")


def test_a_workspaces_verifier_is_the_default_and_is_known_by_its_weights(
    tiny_verifiers, squares, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    paths.VERIFIER.parent.mkdir()
    paths.VERIFIER.symlink_to(tiny_verifiers.better)
    guard, wrong = open_guard(), next(sample for sample in squares.train if not sample.label)
    [verdict] = guard.check_all(wrong.images, [wrong.claim])
    assert not verdict.ok and verdict.boxes and not verdict.notice
    assert guard.identity["weights"] != open_guard(tiny_verifiers.poor).identity["weights"]


def test_outside_a_workspace_the_base_model_answers_and_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [verdict] = open_guard().check_all(PICTURE, ["There is a dog in the picture."])
    assert not verdict.regions and "no workspace" in verdict.notice and "no boxes" in verdict.notice


def test_an_untrained_workspace_and_a_folder_of_something_else_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths.PARAMS.touch()
    paths.PIPELINE.touch()
    with pytest.raises(InputError, match="`sightcheck run` trains one"):
        open_guard()
    with pytest.raises(InputError, match="neither a verifier"):
        open_guard(tmp_path)


def test_a_model_at_an_endpoint_gives_verdicts_and_boxes_in_the_users_pixels(chat_server, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_VERIFIER_API_KEY", "own-key")
    replies = {
        "Right.": '{"answer": true}',
        "Wrong.": '<think>"answer": true</think>{"answer": false, "bbox_2d": [100, 200, 500, 1000]}',
        "Far.": '{"answer": false, "bbox_2d": [100, 200, 1500, 900]}',
        "Vague.": "Perhaps.",
    }
    server = chat_server(lambda request: next(v for k, v in replies.items() if k in str(request["messages"])))
    guard = open_guard("any", server.url)
    right, wrong, far, vague = guard.check_all(PICTURE, list(replies))
    assert right.ok and not wrong.ok and wrong.boxes == [[20, 20, 100, 100]]
    assert not far.ok and not far.boxes and "frame" in far.notice
    assert not vague.ok and not vague.readable
    assert server.arrivals[0].headers["Authorization"] == "Bearer own-key"
    assert guard.identity == {"name": "any", "url": server.url, "frame": "0-1000"}


def test_another_frame_can_be_named_and_a_failure_is_no_verdict(chat_server):
    server = chat_server(lambda _: '{"answer": false, "bbox_2d": [10, 20, 30, 40]}')
    assert open_guard("any", server.url, "pixels").check_all(PICTURE, ["Blue."])[0].boxes == [
        [10, 20, 30, 40]
    ]
    with pytest.raises(SampleError, match="SIGHTCHECK_VERIFIER_API_KEY"):
        open_guard("any", chat_server(lambda _: (401, {}, {})).url).check_all(PICTURE, ["Blue."])
