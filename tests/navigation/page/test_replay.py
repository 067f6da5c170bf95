import math
import shutil

from PIL import Image

from sightcheck.core.files import write_text
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.page import write_replay
from sightcheck.navigation.planners.protocol import Feedback, Proposal, Ruling, Subgoal
from sightcheck.navigation.senses import Action, Robot, Task
from sightcheck.navigation.trace import FloorPicture, Frame, Seen, Step, Thing, Trace, Turn

MARKUP = "</script><b>bold</b><img src=x>" + "w" * 90


def test_the_replay_follows_its_slider_across_floors_keeps_text_as_text_and_travels_alone(browser, tmp_path):
    def turn(step, position, ruling, steps=(), picture=None, **more):
        seen = [Seen(label=MARKUP, score=0.9, box=(0.5, 0, 1, 1))]
        return Turn(
            **{"step": step, "position": position, "heading": math.pi / 2, "subgoal": 0, "ruling": ruling},
            frame=Frame(view=f"v{step}", picture=picture, seen=seen),
            steps=[Step(position=place, heading=math.pi / 2, action=Action.FORWARD) for place in steps],
            **{"proposal": Proposal(tool="navigate_to", target=MARKUP, reason=MARKUP)} | more,
        )

    folder, upstairs = tmp_path / "run", (1, 2.8, 3)
    for name in ("frames/v0.jpg", "floors/0.png", "floors/1.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (80, 60), "white").save(folder / name)
    arrived = Feedback(tool="navigate_to", outcome="arrived", detail=MARKUP)
    trace = Trace(
        task=Task("instruction", MARKUP),
        robot=Robot(),
        layers=Layers(graph=False),
        models={"planner": MARKUP},
        status="stopped",
        notices=[MARKUP],
        subgoals=[Subgoal(text=MARKUP)],
        objects=[Thing(id="e0", label=MARKUP, position=(2, 1.9, 2), confidence=1)],
        floors=[
            FloorPicture(height=2.8 * n, corner=(0, 0), cell=0.1, picture=f"floors/{n}.png") for n in (1, 0)
        ],
        turns=[
            turn(
                0, (3, 0, 1), Ruling(accepted=True), [(3, 0, 1), (2, 0, 1)], "frames/v0.jpg", feedback=arrived
            ),
            turn(2, upstairs, Ruling(accepted=False, check="stop_geometry", reason=MARKUP), proposal=None),
            turn(
                2, upstairs, Ruling(accepted=True), [upstairs], "frames/v2.jpg", label=MARKUP, goal=(1, 3, 4)
            ),
        ],
    )
    write_text(folder / "trace.json", trace.model_dump_json())
    assert (
        "Scored as a failure, 4.00 m"
        in write_replay(folder, {"success": 0, "navigation_error": 4}).read_text()
    )
    alone = write_replay(folder).rename(tmp_path / "alone.html")
    shutil.rmtree(folder)

    page, faults = browser.new_page(viewport={"width": 360, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: faults.append(said.text))
    page.goto(alone.as_uri())

    def robots():
        return [robot.is_visible() for robot in page.locator(".robot").all()]

    assert "No scorer has checked" in page.inner_text(".outcome") and "graph was off" in page.inner_text(
        "main"
    )
    assert robots() == [False, True] and "No picture was kept" in page.inner_text("#seen")
    assert [floor.locator(".thing").count() for floor in page.locator(".floor").all()] == [1, 0]
    page.click("#refusal")
    assert f"Refused: stop geometry. {MARKUP}" in page.inner_text("#current")
    page.fill("#slider", "1")
    assert robots() == [True, False] and "Arrived after 2 steps" in page.inner_text("#current")
    assert page.inner_text(".floor.here h3") == "Floor 1 at 0.0 m"
    assert page.locator(".walked").first.get_attribute("d") == "M3 1L2 1"
    assert page.locator(".robot").first.get_attribute("transform").startswith("translate(2 1) rotate(-90)")
    page.wait_for_selector("#frame img")
    box, frame = (page.locator(name).bounding_box() for name in ("#boxes span", "#frame img"))
    assert abs(box["x"] - frame["x"] - frame["width"] / 2) < 1 and abs(box["height"] - frame["height"]) < 1
    assert page.inner_text("blockquote") == MARKUP and not page.locator("b").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert faults == []
