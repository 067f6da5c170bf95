import shutil

from PIL import Image

from sightcheck.core.files import write_json
from sightcheck.refine.page import write_rounds_page
from sightcheck.refine.roles import Edit
from sightcheck.refine.trace import Finding, Round, Setup, Trace

MARKUP = "<b>bold</b><img src=x>" + "w" * 90


def test_the_page_tells_each_round_as_text_and_travels_alone(browser, tmp_path):
    def findings(*oks):
        return [Finding(claim=claim, ok=ok, confidence=0.9) for claim, ok in zip(claims, oks, strict=True)]

    claims, folder, size = [MARKUP, "It is day."], tmp_path / "run", (3000, 1000)
    (folder / "rounds").mkdir(parents=True)
    Image.new("RGB", size, "white").save(folder / "rounds/000.png")
    edited = {
        "kind": "edited",
        "parent": 0,
        "edit": Edit(MARKUP, "add", MARKUP, None),
        "box": (1500, 0, 3000, 500),
    }
    made = {"picture": "rounds/000.png", "size": size}
    trace = Trace(
        setup=Setup(
            prompt=MARKUP, image=None, strategy="region", seed=0, models={"editor": {"model": "painter"}}
        ),
        budget=2,
        claims=claims,
        status="out of rounds",
        notices=[MARKUP],
        rounds=[
            Round(number=0, kind="given", findings=findings(False, True), result="kept", **made),
            Round(
                number=1,
                findings=findings(True, False),
                result="undone",
                reason="It broke.",
                **edited,
                **made,
            ),
            Round(number=2, result="failed", reason=MARKUP, **edited),
        ],
    )
    write_json(folder / "trace.json", trace.model_dump(mode="json"))
    alone = write_rounds_page(folder).rename(tmp_path / "alone.html")
    shutil.rmtree(folder)

    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto(alone.as_uri())
    assert page.inner_text(".outcome") == "Not passed: out of rounds"
    assert page.locator(".round h3").all_inner_texts() == [
        "Round 0 best",
        "Round 1 undone",
        "Round 2 editor failed",
    ]
    assert page.locator(".claims strong").all_inner_texts() == ["broken", "fixed"]
    assert (
        page.inner_text("blockquote") == page.inner_text(".notice") == MARKUP
        and not page.locator("b").count()
    )
    assert "embedded painter" in page.inner_text(".models")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [640] * 5
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    pixel = """([x, y]) => {
        const pen = new OffscreenCanvas(640, 213).getContext("2d");
        pen.drawImage(document.images[3], 0, 0);
        return pen.getImageData(x, y, 1, 1).data[0];
    }"""
    on_the_box, beside_it = (page.evaluate(pixel, at) for at in ([324, 50], [160, 50]))
    assert on_the_box < 60 and beside_it > 200
