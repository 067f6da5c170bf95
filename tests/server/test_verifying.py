import base64
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ExifTags, Image

from sightcheck import Verifier
from sightcheck.models import backbone

RED, BLUE = "The square is red.", "The square is blue."


@pytest.fixture(scope="module")
def server(serving, tiny_verifiers):
    with serving(tiny_verifiers.better) as running:
        yield running


@pytest.fixture(scope="module")
def local(tiny_verifiers):
    return Verifier.load(tiny_verifiers.better)


def saved(picture, format, **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def test_a_form_and_json_get_the_librarys_verdict(server, local, ask, red):
    expected = local.check(red, BLUE).as_json() | {"model_version": server.service.model.served.version}

    assert expected["boxes"]
    assert ask(server, BLUE).json() == expected
    for text in (base64.encodebytes, lambda file: b"data:image/png;base64," + base64.b64encode(file)):
        body = {"image": text(red.read_bytes()).decode(), "claim": BLUE}
        assert server.http.post("/v1/verify", json=body).json() == expected


def test_text_that_notepad_saved_is_read_without_its_mark(server, ask, red):
    body = json.dumps({"image": base64.b64encode(red.read_bytes()).decode(), "claims": [BLUE]})
    sent = {"content": body.encode("utf-8-sig"), "headers": {"Content-Type": "application/json"}}

    assert server.http.post("/v1/verify", **sent).json()["verdicts"][0]["claim"] == BLUE
    assert ask(server, [f"\ufeff{BLUE}", RED]).json()["verdicts"][0]["claim"] == BLUE


def test_a_large_form_needs_no_disk(server, ask, red, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))

    assert ask(server, pictures=[red.read_bytes() + bytes(2_000_000)]).status_code == 200


def test_several_claims_about_several_pictures_are_answered_in_order(server, local, ask, squares, red):
    pictures = [squares.val[2].images[0], red]
    expected = [verdict.as_json() for verdict in local.check_all(pictures, [BLUE, RED])]

    answer = ask(server, [BLUE, RED], pictures).json()

    assert answer["verdicts"] == [{"claim": BLUE, **expected[0]}, {"claim": RED, **expected[1]}]
    assert answer["ok"] == all(verdict["ok"] for verdict in expected)


def test_a_list_of_one_claim_is_answered_with_a_list(server, red):
    body = {"images": [base64.b64encode(red.read_bytes()).decode()], "claims": [RED]}

    assert [one["claim"] for one in server.http.post("/v1/verify", json=body).json()["verdicts"]] == [RED]


def test_boxes_are_in_pixels_of_the_upright_picture(server, ask, red):
    upright, exif = Image.open(red).resize((640, 128), Image.Resampling.NEAREST), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    on_its_side = saved(upright.transpose(Image.Transpose.ROTATE_90), "PNG", exif=exif)

    [box] = ask(server, pictures=[on_its_side]).json()["boxes"]

    assert [box] == ask(server, pictures=[saved(upright, "PNG")]).json()["boxes"]
    assert box[2] > 128


def test_a_picture_is_encoded_once_for_all_claims_and_requests(server, ask, red, monkeypatch):
    encoded, squeezed = [], backbone.squeezed
    monkeypatch.setattr(backbone, "squeezed", lambda *given: encoded.append(given) or squeezed(*given))
    unseen = saved(Image.open(red), "BMP")

    for claims in ([RED, BLUE], [BLUE]):
        assert ask(server, claims, [unseen]).status_code == 200

    assert len(encoded) == 1


def test_waiting_requests_share_a_batch_which_a_cut_off_picture_does_not_fail(
    server, ask, holding, until, red
):
    cut_off = saved(Image.open(red), "BMP")[:5000]
    with ThreadPoolExecutor(4) as pool, holding(server) as model:
        pool.submit(ask, server)
        until(lambda: model.batches)
        asked = [(RED, [red]), (RED, [cut_off]), (BLUE, [red])]
        answers = [pool.submit(ask, server, *one) for one in asked]
        until(lambda: model.waiting() == 3)
    true, broken, false = (answer.result() for answer in answers)

    assert len(model.batches[1]) == 3
    assert (true.json()["ok"], false.json()["ok"]) == (True, False)
    assert broken.status_code == 422
    assert broken.json()["detail"].startswith("Picture 1: the picture cannot be read")


def test_a_request_whose_client_has_gone_is_dropped(server, ask, holding, begin, until, metric, red):
    body = json.dumps({"image": base64.b64encode(red.read_bytes()).decode(), "claim": RED}).encode()
    with ThreadPoolExecutor(1) as pool, holding(server) as model:
        pool.submit(ask, server, BLUE)
        until(lambda: model.batches)
        with begin(server, f"Content-Length: {len(body)}", body):
            until(model.waiting)
        until(lambda: metric(server, "requests_total", status="499") == 1)
        assert not model.waiting()

    assert ask(server, BLUE).status_code == 200
    assert model.batches == [[BLUE], [BLUE]]


def test_worker_threads_ask_through_the_same_queue(server, local, metric, red):
    before = metric(server, "batch_requests_sum")

    verdicts = server.service.check_all(Image.open(red), [RED, BLUE])

    assert [one.as_json() for one in verdicts] == [one.as_json() for one in local.check_all(red, [RED, BLUE])]
    assert metric(server, "batch_requests_sum") == before + 1


def test_a_bug_is_a_json_error_and_the_service_goes_on(server, ask, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(server.service.model.served.verifier, "judge", lambda _: 1 / 0)
        failed = ask(server)

    assert failed.status_code == 500
    assert "ZeroDivisionError" in failed.json()["detail"]
    assert ask(server).status_code == 200


def test_neither_an_address_nor_a_path_is_opened(server, red):
    for named in (str(red), f"{server.url}/healthz"):
        as_json = server.http.post("/v1/verify", json={"image": named, "claim": RED})
        as_form = server.http.post("/v1/verify", files={"image": (None, named), "claim": (None, RED)})

        for answer in (as_json, as_form):
            assert answer.status_code == 422
            assert "opens no URL or path" in answer.json()["detail"]


def test_damaged_exif_is_the_requests_fault(server, ask, red):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "abc"})
    text_for_a_number = exif.tobytes().replace(b"\x01\x0f\x00\x02", b"\x01\x28\x00\x02")

    assert ask(server, pictures=[saved(Image.open(red), "JPEG", exif=text_for_a_number)]).status_code == 422


@pytest.mark.parametrize("format", ["EPS", "PPM", "ICO"])
def test_only_common_raster_formats_reach_a_decoder(server, ask, red, format):
    answer = ask(server, pictures=[red, saved(Image.open(red), format)])

    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("Picture 2: not a picture")
    assert "Send one of JPEG, PNG" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"claim": None}, "no claim"),
        ({"claim": " "}, "Claim 1"),
        ({"claim": ["x" * 100_000]}, "claim: Input should be a valid string"),
        ({"claims": [RED]}, "not both"),
        ({"image": None}, "no picture"),
        ({"image": ""}, "not a picture"),
        ({"image": 7}, "not base64"),
        ({"image": "é" * 100_000}, "not base64"),
        ({"claim": "\ud800"}, "Invalid JSON"),
        ({"claim": json.loads("[" * 250 + "]" * 250)}, "recursion limit"),
    ],
)
def test_a_bad_request_gets_its_cause_and_not_its_content(server, red, fields, cause):
    body = json.dumps({"image": base64.b64encode(red.read_bytes()).decode(), "claim": RED} | fields)

    answer = server.http.post("/v1/verify", content=body, headers={"Content-Type": "application/json"})

    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert len(answer.content) < 300


def test_a_json_list_in_a_form_is_not_judged_as_one_claim(server, red):
    form = {"data": {"claims": json.dumps([RED, BLUE])}, "files": {"image": red.read_bytes()}}

    answer = server.http.post("/v1/verify", **form)

    assert answer.status_code == 422
    assert "repeat `claim`" in answer.json()["detail"]


def test_the_schema_describes_both_forms_and_every_field_of_an_answer(server, ask):
    schema = server.http.get("/openapi.json").json()
    bodies = schema["paths"]["/v1/verify"]["post"]["requestBody"]["content"]

    assert set(bodies) == {"multipart/form-data", "application/json"}
    assert set(schema["components"]["schemas"]["OneVerdict"]["required"]) == set(ask(server).json())
    assert [server.http.get(viewer).status_code for viewer in ("/docs", "/redoc")] == [404, 404]


def test_a_client_cannot_add_a_metrics_label(server, metric):
    before = metric(server, "requests_total", route="other", status="404")

    server.http.request("PURGE", "/made-up")

    assert metric(server, "requests_total", route="other", status="404") == before + 1
    assert not {"made-up", "PURGE"} & set(server.http.get("/metrics").text.replace("/", '"').split('"'))
