"""/v1/inspect and its tab, on the page's server."""

import io
from dataclasses import replace
from threading import Event, current_thread

import pytest
from PIL import Image
from playwright.sync_api import expect

from sightcheck.core.regions import Box
from sightcheck.server.inspecting import inspectors
from sightcheck.server.inspecting.inspectors import open_inspectors
from sightcheck.server.inspecting.order import _free_name
from sightcheck.verifier.verdict import Verdict

QUESTION = "Is the <i>pier</i> cracked?"


@pytest.fixture
def team(server, surveyor, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_MODEL_API_KEY", "the generator's")
    monkeypatch.setenv("SIGHTCHECK_INSPECTOR_API_KEY", "its-own")
    for name, value in vars(open_inspectors("large", surveyor.url, *[None] * 5, False)).items():
        monkeypatch.setattr(server.service.inspectors, name, value)
    return server.service.inspectors


@pytest.fixture
def submit(server, site, team):
    def post(photos=None, **fields):
        photos = [(file.name, file.read_bytes()) for file in site.iterdir()] if photos is None else photos
        files = [("photo", photo) for photo in photos] + [("question", (None, QUESTION))]
        return server.http.post("/v1/inspect", data=fields, files=files)

    return post


@pytest.fixture
def kept(server):
    """The names in a job's folder, or in that of all jobs."""
    return lambda id="": {file.name for file in server.service.jobs.store.work_folder(id).parent.iterdir()}


def test_a_job_is_answered_and_guarded_and_leaves_no_upload(
    server, submit, team, ended, kept, metric, surveyor, site, tmp_path, monkeypatch
):
    def judge(questions):  # the served head would pass such claims to the slow base model
        return [Verdict(False, 0.9, (Box(0, 0, 0.5, 1),)) for _ in questions]

    monkeypatch.setattr(server.service.model.served.verifier, "judge", judge)
    team.check_citations, before = True, metric(server, "inspection_answers_total")
    # Past --max-bytes, and two cameras' files of one name.
    photos = [("north/red.png", (site / "red.png").read_bytes() + bytes(300_000))]
    path = submit([*photos, ("south\\red.png", (site / "blue.png").read_bytes())]).headers["Location"]
    job = ended(path)

    [answer] = job["answers"]
    assert (job["status"], answer["rating"], answer["citations"]) == ("done", 0, ["red.png"])
    assert answer["supported"] is False and answer["disputed"][0]["boxes"] == [[0, 0, 0.5, 1]]
    assert "large" in job["warning"]
    assert job["model_versions"][0] in server.http.get(f"{path}/page").text
    nodes = server.http.get(f"{path}/graph").json()["nodes"]
    assert {node["image_name"] for node in nodes} == {"red.png", "red (2).png"}
    assert "uploads" not in kept(job["id"]) and not (tmp_path / "cache").exists()
    assert metric(server, "inspection_answers_total") == before + 1
    assert {arrival.headers["Authorization"] for arrival in surveyor.arrivals} == {"Bearer its-own"}
    assert server.http.get(path.replace("inspect", "refine")).status_code == 404


def test_a_report_in_pdf_is_read_and_a_broken_one_is_named(submit, ended, tmp_path):
    Image.effect_noise((400, 300), 60).convert("RGB").save(report := io.BytesIO(), "PDF")
    read, broken = (
        ended(submit([("Pier.pdf", content)], method="multi-frame").headers["Location"])
        for content in (report.getvalue(), b"text")
    )
    assert (read["status"], read["progress"]["photos"]) == ("done", 1) and not (tmp_path / "cache").exists()
    assert (broken["status"], broken["detail"].startswith("Pier.pdf")) == ("failed", True)


def test_a_local_model_is_opened_by_its_job_between_batches_and_without_a_disk_cache(
    submit, team, ended, monkeypatch, tmp_path
):
    opened, stand_in = [], team.endpoint

    def open_model(name, **options):
        opened.append((current_thread().name, options["disk_cache"]))
        return stand_in

    monkeypatch.setattr(inspectors, "open_inspection_model", open_model)
    vars(team).update(vars(open_inspectors(str(tmp_path), *[None] * 6, False)))
    assert opened == []
    assert (ended(submit().headers["Location"])["status"], opened) == ("done", [("model", False)])


def test_cancelling_stops_a_job_and_deletes_its_uploads(server, submit, surveyor, ended, kept, until):
    released = Event()
    surveyor.before = lambda request: released.wait(120) and None
    running, waiting = (submit().headers["Location"] for _ in range(2))
    until(lambda: surveyor.requests)
    for path in (waiting, running):
        server.http.delete(path)
    released.set()
    for job in map(ended, (running, waiting)):
        assert (job["status"], job["answers"], "uploads" in kept(job["id"])) == ("cancelled", [], False)


@pytest.mark.parametrize(
    ("photos", "fields", "status", "said"),
    [
        ([], {}, 422, "no photo"),
        ([], {"photo": "site/a.png"}, 422, "no URL or path"),
        ([("a.jpg", b"text")], {}, 422, "a.jpg: not a picture"),
        ([("a.mov", b"text")], {}, 422, ".heic"),
        ([("a.pdf", b""), ("b.pdf", b"")], {}, 422, "alone"),
        ([("a.png", b"")] * 1001, {}, 413, "--max-photos"),
        (None, {"method": "luck"}, 422, "socratic"),
        (None, {"model": "another"}, 422, "model"),
        (None, {"question": [f"Pier {number}?" for number in range(100)]}, 413, "--max-questions"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_at_once_and_leaves_nothing(
    server, submit, kept, photos, fields, status, said
):
    before, answer = kept(), submit(photos, **fields)
    assert (answer.status_code, said in answer.json()["detail"], kept()) == (status, True, before), (
        answer.text
    )


def test_uploads_that_would_outgrow_the_storage_must_wait(server, submit, monkeypatch):
    jobs = server.service.jobs
    monkeypatch.setattr(jobs, "_limits", replace(server.service.limits, job_bytes=10**9))
    arriving = jobs.reserve("inspect", 10**9)
    refused = submit()
    jobs.withdraw(arriving)
    assert (refused.status_code, "--max-job-bytes" in refused.text) == (429, True)


def test_the_tab_shows_the_report_and_gives_its_file(page, team, site):
    page.click("text=Inspect a site")
    page.set_input_files("#inspect-photos", list(site.iterdir()))
    page.fill("#inspect-questions", f"{QUESTION}\n\nIs there rust?")
    page.click("#inspect-start")
    expect(page.locator(".standing")).to_contain_text(["Not checked"] * 2)
    page.reload()
    expect(page.locator("#inspect-report h2")).to_have_text([f"1. {QUESTION}", "2. Is there rust?"])
    assert not page.locator("b, i").count() and page.evaluate("document.documentElement.scrollWidth") == 360
    with page.expect_download() as download:
        page.click("#inspect-page")
    assert "no engineer" in download.value.path().read_text()


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("C:\\Users\\Zoë\\橋\u3000脚.JPG", "橋\u3000脚.JPG"),
        ("Screenshot at 9.41\u202fAM.png", "Screenshot at 9.41\u202fAM.png"),
        ("../../.\x1b[2Jpier\u202e.png", "[2Jpier.png"),
    ],
)
def test_a_photo_keeps_its_own_name_without_folders_or_control_characters(given, name):
    assert _free_name(given, set()) == name


def test_a_question_in_another_encoding_is_refused_and_not_garbled(server, team):
    answer = server.http.post("/v1/inspect", files={"question": (None, "Is the café wet?".encode("cp1252"))})
    assert (answer.status_code, answer.json()["detail"]) == (422, "question: not UTF-8 text.")
