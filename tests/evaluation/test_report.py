import shutil
from dataclasses import replace

import pytest

from sightcheck.core.files import write_json
from sightcheck.evaluation.gallery import make_gallery
from sightcheck.evaluation.predictions import Prediction, write_predictions
from sightcheck.evaluation.report import write_report
from sightcheck.evaluation.scores import details, headline
from sightcheck.training.history import History


@pytest.fixture(scope="module")
def report(evaluated, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "index.html"
    write_report(path, evaluated.metrics, evaluated.out, evaluated.logs, evaluated.test)
    return path


def opened(browser, path, **options):
    page = browser.new_page(offline=True, **options)
    page.goto(path.as_uri())
    return page


def test_the_page_shows_the_figures_curves_and_pictures_and_asks_for_nothing(browser, report, evaluated):
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert not complaints

    for model, title in (("trained", "Trained"), ("base", "Base model"), ("blind", "Blind guess")):
        shown = page.locator("#models tr", has_text=title).first.locator(".value").all_inner_texts()
        assert shown == [f"{evaluated.metrics[model][name]['value']:.3f}" for name in ("accuracy", "iou")]
    rewards = page.locator(".chart", has_text="reward of rollouts")
    assert rewards.locator("polyline").count() == 2
    assert "ground stream" in rewards.inner_text()
    assert page.eval_on_selector_all("img", "all => all.map(img => img.naturalWidth > 0)") == [True] * 4
    assert "generated data" in page.inner_text("#generated")


def test_a_navigations_section_leads_to_its_replays(browser, evaluated, walked, tmp_path):
    shutil.copytree(walked.out / "traces", tmp_path / "logs/navigation/traces")
    path, benchmarks = tmp_path / "reports/index.html", {"navigation": walked.figures}
    write_report(path, evaluated.metrics, evaluated.out, evaluated.logs, evaluated.test, benchmarks)
    page = opened(browser, path)
    assert "not Habitat's" in page.inner_text(".benchmark")
    page.click(".benchmark a:nth-of-type(2)")
    assert page.url == (tmp_path / "logs/navigation" / walked.figures["replays"][0]).as_uri()


def test_text_from_the_data_stays_text(browser, report, evaluated):
    page = opened(browser, report)
    assert evaluated.markup in page.locator("q").all_inner_texts()
    assert evaluated.markup in page.inner_text("#by-kind")
    assert evaluated.markup in page.inner_text("#by-source")
    assert page.locator("script").count() == 0


def test_the_page_fits_a_phone_and_follows_dark_mode(browser, report):
    page = opened(browser, report, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.eval_on_selector_all(
        "td, th", "all => all.every(cell => cell.scrollWidth <= cell.clientWidth)"
    )
    brightness = "name => +getComputedStyle(document.body)[name].match(/\\d+/)[0]"
    assert page.evaluate(brightness, "backgroundColor") < 50 < 200 < page.evaluate(brightness, "color")


def test_a_run_on_photos_with_no_boxes_steps_or_readable_answers_still_gets_a_page(squares, tmp_path):
    test = [replace(sample, boxes=(), source="photos") for sample in squares.val[:2]]
    logs = {model: [Prediction.of(s, None, ()) for s in test] for model in ("base", "warmup", "trained")}
    logs["blind"] = [Prediction.of(sample, True, sample.subject) for sample in test]
    for model, log in logs.items():
        write_predictions(tmp_path / f"{model}.jsonl", log)
    write_json(tmp_path / "details.json", details(logs))
    History(validation=[{"step": 0, "accuracy": 0}]).write(tmp_path / "log")

    folders = dict.fromkeys(["warmup", "train"], tmp_path / "log")
    write_report(tmp_path / "index.html", headline(logs), tmp_path, folders, test)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "Unreadable answer<" in page
    assert "weights were kept" in page
    assert "generated" not in page


def test_the_gallery_shelves_answers_by_outcome_and_shows_rare_kinds(squares):
    test = [*squares.train, replace(squares.val[1], kind="rare")]
    log = [Prediction.of(sample, False, sample.boxes, 0.9) for sample in test]
    log[1] = Prediction.of(test[1], False, [], 0.9)
    right, misplaced, wrong = make_gallery(log, test)
    assert (right.count, misplaced.count, wrong.count) == (28, 1, 28)
    assert "rare" in {answer.kind for answer, _ in right.exhibits}
    assert not any(answer.correct for answer, _ in wrong.exhibits)
