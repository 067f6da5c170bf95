import pytest

from sightcheck.inspection.context import SMALL, tokens_in


@pytest.mark.parametrize(
    ("method", "pictures", "graph"),
    [("multi-frame", 8, False), ("socratic", 0, True), ("multi-frame-graph", 8, True)],
)
def test_one_turn_holds_what_the_method_says_before_the_question(
    actor, inspector_of, method, pictures, graph
):
    model = actor(actor.respond("3.png", rating=0))
    result = inspector_of(model, method=method).ask("Is the pier cracked?")
    [call] = model.calls
    assert (len(call.pictures), "A cracked pier." in call.text) == (pictures, graph)
    assert call.text.endswith("Question: Is the pier cracked?")
    assert (result.citations, result.rating, result.meaning) == (["3.png"], 0, "failed")


@pytest.mark.parametrize("method", ["multi-frame", "socratic", "multi-frame-graph"])
def test_a_photo_that_the_budget_left_out_cannot_be_cited(actor, inspector_of, method):
    model = actor(actor.respond("0.png", "299.png"), name="tiny-256M")
    result = inspector_of(model, 300, method=method).ask("Is the pier cracked?")
    [call] = model.calls
    assert len(call.pictures) <= SMALL.pictures and tokens_in(call.text) < SMALL.graph + 1000
    assert all(f"\n{name}:" in call.text for name in actor.offered(call)["RESPOND"])
    assert (result.citations, result.invented) == (["0.png"], 1)
