import base64

import pytest

from sightcheck.core.regions import Box
from sightcheck.data import corrections

CLAIM = "The square is blue."


def correct(server, photos, **fields):
    files = [("image", ("a", photo.read_bytes())) for photo in photos]
    return server.http.post("/v1/corrections", data={"claim": CLAIM, "label": "false"} | fields, files=files)


def test_a_form_and_json_correct_the_same_sample_in_upright_pixels(server, stored, turned):
    first = correct(server, [turned], boxes="[[20, 10, 200, 50]]")
    [kept] = stored()
    assert (first.status_code, first.json()) == (201, {"id": kept.id})
    assert (kept.label, kept.boxes) == (False, (Box(0.1, 0.1, 1, 0.5),))
    assert kept.model_version == server.service.model.served.version
    body = {"image": base64.b64encode(turned.read_bytes()).decode(), "claim": CLAIM}
    second = server.http.post("/v1/corrections", json=body | {"label": True, "model_version": "2"})
    assert second.json() == first.json()
    assert [(one.label, one.boxes, one.model_version) for one in stored()] == [(True, (), "2")]


def test_each_box_is_measured_in_its_own_picture(server, stored, turned, red):
    assert "pictures:" in correct(server, [turned, red], boxes="[[0, 0, 32, 32]]").json()["detail"]
    correct(server, [turned, red], boxes="[[0, 0, 32, 32]]", pictures="[1]")
    assert stored()[0].boxes == (Box(0, 0, 0.5, 0.5, 1),)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"label": "maybe"}, "label"),
        ({"claim": " "}, "claim"),
        ({"claim": ["One.", "Two."]}, "one claim"),
        ({"boxes": "[[1, 2"}, "boxes"),
        ({"box": "[[0, 0, 9, 9]]"}, "box: no such field"),
        ({"boxes": ["[[0, 0, 9, 9]]", "[[9, 9, 20, 20]]"]}, "boxes: given more than once"),
        ({"boxes": "[[0, 0, 65, 9]]"}, "inside its picture"),
        ({"boxes": "[[0.1, 0.1, 0.5, 0.5]]"}, "fractions"),
        ({"boxes": "[[0, 0, 9, 9]]", "label": "true"}, "a true claim has none"),
    ],
)
def test_an_unsound_correction_is_refused_and_not_stored(fields, cause, server, stored, red):
    refusal = correct(server, [red], **fields)
    assert (refusal.status_code, stored()) == (422, [])
    assert cause in refusal.json()["detail"]


def test_a_misspelt_key_in_json_does_not_replace_the_boxes(server, stored, red):
    body = {"image": base64.b64encode(red.read_bytes()).decode(), "claim": CLAIM, "label": False}
    server.http.post("/v1/corrections", json=body | {"boxes": [[0, 0, 32, 32]]})
    refusal = server.http.post("/v1/corrections", json=body | {"bbox": [[0, 0, 9, 9]]})
    assert refusal.status_code == 422
    assert "bbox: no such field" in refusal.json()["detail"]
    assert stored()[0].boxes == (Box(0, 0, 0.5, 0.5),)


def test_it_needs_the_token_and_room(server, stored, red, monkeypatch):
    for route in ("/v1/corrections", "/preview"):
        assert server.http.post(route, headers={"Authorization": "Bearer other"}).status_code == 401
    monkeypatch.setattr(corrections, "MOST_BYTES", 0)
    assert (correct(server, [red]).status_code, stored()) == (507, [])
