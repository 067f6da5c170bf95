import shutil
from itertools import combinations

import pytest

from sightcheck.core.errors import InputError
from sightcheck.inspection.graph import Edge, Node, SceneGraph
from sightcheck.inspection.page import write_report
from sightcheck.inspection.page.path_map import map_path
from sightcheck.inspection.trace import Turn

MARKUP = "<b>bold</b><img src=x>" + "w" * 90


def test_the_report_tells_each_answer_as_text_and_travels_alone(
    browser, inspector_of, actor, doubter, tmp_path
):
    folder, looks = (
        tmp_path / "run",
        [actor.look("REASON", "0.png"), actor.look("MOVE", "1.png", notes=MARKUP)],
    )
    model = actor(*looks, actor.respond("0.png", rating=0, answer=MARKUP), name=MARKUP)
    inspector_of(model, verifier=doubter(), out=folder).ask(MARKUP)
    model = actor(looks[0], actor.respond("0.png", rating=None), name=MARKUP)
    inspector_of(model, verifier=doubter("0.png"), out=folder).ask("Is there rust?", number=1)
    alone = write_report(folder, ["Left out a.jpg."]).rename(tmp_path / "alone.html")
    shutil.rmtree(folder)

    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto(alone.as_uri())
    assert page.inner_text("h2") == f"1. {MARKUP}" and page.inner_text(".answer") == MARKUP
    assert MARKUP in page.inner_text(".caution") and not page.locator("b").count()
    assert [text.lower() for text in page.locator(".rating").all_inner_texts()] == ["0, failed", "no rating"]
    assert page.locator(".levels .given").all_inner_texts() == ["0"]
    assert page.locator(".standing").all_inner_texts() == [
        "Supported: the verifier upholds the cited photo.",
        "Unsupported: the verifier disputes the cited photo.",
    ]
    assert all(said in page.inner_text("main") for said in ("Left out a.jpg.", "looked at 2 of the 8 photos"))
    plain, boxed = page.evaluate("[...document.images].map((image) => image.naturalWidth && image.src)")
    assert plain and boxed and plain != boxed
    drawn = page.locator(".map").first
    assert [drawn.locator(part).count() for part in (".tile.cited", ".tile.seen", "circle", ".step")] == [
        1,
        1,
        6,
        1,
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_mistyped_folder_gets_no_empty_report(tmp_path):
    with pytest.raises(InputError, match="no inspection was saved"):
        write_report(str(tmp_path / "reslts"))
    assert not (tmp_path / "reslts").exists()


@pytest.mark.parametrize("count", [1, 2, 14, 48, 1000])
def test_the_path_is_drawn_whole_and_no_photo_covers_another(count):
    links = {one: {(one + 1) % count, one * 7 % count} - {one} for one in range(count)}
    graph = SceneGraph(
        {str(one): Node(str(one), "", "", tuple(Edge(str(to), "") for to in links[one])) for one in links}
    )
    a, b, c, d = (str(number % count) for number in (0, 1, 11, 504))
    looks = [("COMPARE", [a, c]), ("MOVE", [b]), ("REASON", [d]), ("RESPOND", [c])]
    drawn = map_path(graph, [Turn(number=1, action=action, photos=photos) for action, photos in looks])

    assert len(drawn.places) == min(count, 60) and drawn.side >= drawn.width / 12
    for one, other in combinations(drawn.places, 2):
        apart = max(abs(p - q) for p, q in zip(drawn.places[one], drawn.places[other], strict=True))
        assert apart > sum(drawn.side / 2 if name in (a, b, c, d) else 7 for name in (one, other))
    if count > 14:
        assert [step.along_edge for step in drawn.steps] == [False, True, False]
