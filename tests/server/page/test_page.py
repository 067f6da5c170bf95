"""The page in a real browser, against the real service."""

import base64

import pytest
from playwright.sync_api import expect

from sightcheck.core.regions import in_pixels

CLAIM = "The square is blue."
GIVE = """([kind, content]) => {
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], "photo"));
    dispatchEvent(kind === "drop" ? new DragEvent(kind, {dataTransfer: data})
                                  : new ClipboardEvent(kind, {clipboardData: data}));
}"""


def check(page, claim=CLAIM):
    page.fill("#claim", claim)
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_be_visible()


def test_a_person_sees_the_box_on_a_turned_photo_and_redraws_it(page, server, ask, stored, turned):
    answer = ask(server, pictures=[turned]).json()
    page.set_input_files("#photo", turned)
    check(page)
    assert page.inner_text("#verdict") == "False"
    assert page.inner_text("#version") == f"Model version {answer['model_version']}"
    assert abs(int(page.inner_text("#confidence").partition("%")[0]) - 100 * answer["confidence"]) <= 1
    photo = page.locator("#stage img").bounding_box()
    scale = photo["width"] / 200
    assert photo["height"] == pytest.approx(100 * scale, abs=1)
    [[x0, y0, x1, y1]], shown = answer["boxes"], page.locator("#stage rect").bounding_box()
    middle = [shown[at] + shown[side] / 2 - photo[at] for at, side in (("x", "width"), ("y", "height"))]
    assert middle == pytest.approx([(x0 + x1) / 2 * scale, (y0 + y1) / 2 * scale], abs=1.5)

    page.click("#disagree")
    page.click("#boxes button")
    page.locator("#stage").scroll_into_view_if_needed()
    photo = page.locator("#stage img").bounding_box()
    page.mouse.move(photo["x"] + 150 * scale, photo["y"] + 80 * scale)
    page.mouse.down()
    page.mouse.move(photo["x"] - 10, photo["y"] + 20 * scale)  # up, and out past the left edge
    page.mouse.up()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("text=Save correction")
    expect(page.locator("#saved")).to_contain_text("Saved as false")
    [kept] = stored()
    assert (kept.claim, kept.model_version) == (CLAIM, answer["model_version"])
    assert [in_pixels(box, (200, 100)) for box in kept.boxes] == [pytest.approx([0, 20, 150, 80], abs=1)]

    page.fill("#claim", "Another claim.")
    assert page.is_hidden("#answer") and not page.locator("#stage rect").count()


def test_the_keyboard_gives_the_token_and_flips_the_verdict(page, stored, red):
    page.evaluate("sessionStorage.clear()")
    page.evaluate(GIVE, ["paste", base64.b64encode(red.read_bytes()).decode()])
    for note, token in (("needs its token", "wrong"), ("refused", "open sesame")):
        expect(page.locator("#token[open]")).to_contain_text(note)
        page.keyboard.type(f"{token}\n")
    check(page)
    for key in ("Tab", "Tab", "Enter", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_contain_text("Saved as true")
    assert [(one.label, one.boxes) for one in stored()] == [(True, ())]


def test_refusals_and_notices_are_shown_as_text(page, red):
    page.set_input_files("#photo", {"name": "big.png", "mimeType": "image/png", "buffer": bytes(300_000)})
    expect(page.locator("#message")).to_contain_text("over 200,000 bytes")
    page.evaluate(GIVE, ["drop", base64.b64encode(red.read_bytes()).decode()])
    markup = "<img src=x><b>bold</b>"
    said = {"ok": False, "confidence": 0.7, "boxes": [], "points": [[9, 9]]}
    said |= dict.fromkeys(("notice", "explanation", "model_version"), markup)
    page.route("**/v1/verify", lambda route: route.fulfill(json=said), times=1)
    check(page, markup)
    assert page.inner_text("#answer").count(markup) == 3
    assert (page.locator("b").count(), page.locator("#stage circle").count()) == (0, 1)
    page.route("**/v1/verify", lambda route: route.fulfill(status=429, json={"detail": markup}))
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_have_text(markup)
    assert page.is_hidden("#answer")


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(server):
    policy = server.http.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert server.http.get("/static/routes.py").status_code == 404
