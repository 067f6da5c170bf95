"""/v1/refine and its tab, on the page's server."""

import base64
import io
from threading import Event, Semaphore

import pytest
from PIL import Image
from playwright.sync_api import expect

from sightcheck.core.errors import SampleError
from sightcheck.core.regions import Box
from sightcheck.refine.roles import Edit
from sightcheck.refine.world import PerfectVerifier

CLAIM = "The square is blue."
MARKUP = "<b>Paint</b> it <img src=x>blue."


class Recolourer:
    """Plans and edits for the one claim that the served verifier knows. Each edit waits for a permit."""

    def __init__(self):
        self.identity = {"name": "recolourer"}
        self.permits, self.waiting, self.faults = Semaphore(0), Event(), []

    def split(self, prompt):
        return [CLAIM]

    def plan(self, picture, claim, verdicts, failed):
        return Edit(claim, "modify", MARKUP, Box(0, 0, 1, 1))

    def edit(self, picture, instruction, region, seed, outcome=""):
        self.waiting.set()
        self.permits.acquire()
        if self.faults:
            raise self.faults.pop()
        return Image.merge("RGB", picture.split()[::-1])


@pytest.fixture
def editor(server, monkeypatch):
    editor = Recolourer()
    for role in ("editor", "planner"):
        monkeypatch.setattr(server.service.makers, role, editor)
    yield editor
    editor.permits.release(100)


@pytest.fixture
def submit(server, red):
    def post(**fields):
        answer = server.http.post(
            "/v1/refine", data={"prompt": CLAIM} | fields, files={"image": red.read_bytes()}
        )
        assert answer.status_code == 202, answer.text
        return answer.headers["Location"]

    return post


def test_a_job_names_the_claims_whose_rival_holds_too(editor, submit, ended, monkeypatch):
    monkeypatch.setattr("sightcheck.refine.run.rival_counts", lambda claims: {CLAIM: CLAIM})
    editor.permits.release()
    job = ended(submit())
    assert (job["passed"], job["unconfirmed"]) == (True, [CLAIM])


def test_the_served_verifier_guards_a_repair_and_answers_meanwhile(
    server, editor, submit, ended, ask, metric
):
    done_before, path = metric(server, "jobs_total", kind="refine", status="done"), submit()
    assert editor.waiting.wait(120)
    verdict, midway = ask(server).json(), server.http.get(path).json()
    assert (midway["status"], midway["passed"]) == ("running", False)
    assert [round["findings"][0]["boxes"] for round in midway["rounds"]] == [verdict["boxes"]]

    editor.permits.release()
    job = ended(path)
    assert (job["status"], job["outcome"], job["passed"], job["best_round"]) == ("done", "passed", True, 1)
    assert job["model_versions"] == [verdict["model_version"]]
    assert ask(server, pictures=[server.http.get(job["picture"]).content]).json()["ok"]
    assert verdict["model_version"] in server.http.get(f"{path}/page").text
    assert server.http.delete(path).json() == job
    assert server.http.get(job["picture"], headers={"Authorization": ""}).status_code == 401
    for missing in (
        f"{path}/pictures/2",
        f"{path}/pictures/-1",
        f"/v1/refine/{'0' * 32}",
        "/v1/refine/x/page",
    ):
        assert server.http.get(missing).status_code == 404
    assert metric(server, "jobs_total", kind="refine", status="done") == done_before + 1
    assert job["id"] not in server.http.get("/metrics").text


def test_cancelling_keeps_the_rounds_done(server, editor, submit, ended):
    running, waiting = submit(), submit()
    assert editor.waiting.wait(120)
    assert [server.http.delete(path).json()["status"] for path in (waiting, running)] == [
        "cancelled",
        "cancelling",
    ]
    editor.permits.release()
    job = ended(running)
    assert (job["status"], job["passed"], job["best_round"]) == ("cancelled", False, 0)
    assert [server.http.get(round["picture"]).status_code for round in job["rounds"]] == [200, 200]


def test_an_editor_that_fails_loses_no_round_and_tells_no_secret(server, editor, submit, ended):
    editor.faults = [SampleError("Out of credit.", stops_run=True), RuntimeError("sk-secret")]
    editor.permits.release(2)
    job = ended(path := submit())
    assert (job["status"], job["outcome"], job["detail"]) == ("failed", "editor failed", "Out of credit.")
    assert [round["result"] for round in job["rounds"]] == ["kept", "failed", "failed"]
    assert "sk-secret" not in f"{job} {server.http.get(f'{path}/page').text}"


def test_no_verifier_loads_while_a_model_of_this_process_draws(server, editor, submit, ended, monkeypatch):
    monkeypatch.setattr(server.service.makers, "use_torch", True)
    path = submit()
    assert editor.waiting.wait(120) and server.service.model.loading.locked()
    editor.permits.release()
    assert ended(path)["passed"] and not server.service.model.loading.locked()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"prompt": " "}, "prompt"),
        ({"prompt": "A horse on the moon."}, "--generator"),
        ({"image": "photos/a.png"}, "no URL or path"),
        ({"image": base64.b64encode(b"text").decode()}, "not a picture"),
        ({"model": "another"}, "model"),
        ({"strategy": "luck"}, "best-of-n"),
        ({"rounds": 31}, "--max-rounds"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_request_is_refused_at_once(server, fields, said):
    fields = {"prompt": "A red circle."} | fields
    answer = server.http.post("/v1/refine", json=fields)
    assert (answer.status_code, said in answer.json()["detail"]) == (422, True), answer.text
    form = {name: (None, str(value)) for name, value in fields.items()}
    assert server.http.post("/v1/refine", files=form).status_code == 422


def test_by_default_the_painter_draws_and_the_rules_plan(server, ended, monkeypatch):
    def judge(questions):  # the served head knows only squares
        return [PerfectVerifier().check_all(one.pictures, [one.claim])[0] for one in questions]

    monkeypatch.setattr(server.service.model.served.verifier, "judge", judge)
    answer = server.http.post("/v1/refine", json={"prompt": "A red circle and a blue square."})
    job = ended(answer.headers["Location"])
    assert (job["status"], job["passed"], job["models"]["editor"]["model"]) == ("done", True, "painter")


def test_the_tab_shows_rounds_as_they_come_and_gives_the_result(page, editor, red):
    page.click("text=Refine a picture")
    page.fill("#refine-prompt", MARKUP)
    page.set_input_files("#refine-photo", red)
    page.click("#refine-start")
    expect(page.locator(".round")).to_contain_text("Fails")
    page.click("#refine-cancel")
    expect(page.locator("#refine-status")).to_contain_text("Cancel")
    editor.permits.release()
    expect(page.locator(".outcome")).to_have_text("Not passed: stopped early")

    editor.permits = Semaphore(0)
    page.click("#refine-start")
    expect(page.locator(".outcome")).to_have_text("Not finished")
    page.reload()
    editor.permits.release()
    expect(page.locator(".outcome")).to_have_text("Passed")
    assert page.inner_text("#refine-rounds").count(MARKUP) == 2 and not page.locator("b").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    with page.expect_download() as download:
        page.click("#refine-picture")
    colours = Image.open(io.BytesIO(download.value.path().read_bytes())).getcolors()
    assert download.value.suggested_filename == "refined.png"
    assert {colour for _, colour in colours} == {(255, 255, 255), (0, 0, 255)}
