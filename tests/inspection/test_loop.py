import pytest

from sightcheck.core.errors import SampleError
from sightcheck.inspection.loop import MOST_REFUSALS_IN_A_ROW, MOST_RETURNS
from sightcheck.inspection.trace import read_traces

QUESTION = "How bad is the rust on Beam 3?"


def test_a_disputed_citation_sends_the_agent_back_to_look(actor, doubter, inspector_of):
    model = actor(
        actor.look("REASON", "2.png"),
        actor.respond("2.png", shows="a rusty flange"),
        actor.look("REASON", "3.png"),
        actor.respond("3.png"),
    )
    result = inspector_of(model, verifier=(verifier := doubter("2.png"))).ask(QUESTION)
    assert verifier.claims == [
        ("2.png", "The photo shows a rusty flange."),
        ("3.png", "The photo shows rust on Beam 3."),
    ]
    assert "RESPOND" not in actor.offered(model.calls[2]) and "disputes this of 2.png" in model.calls[2].text
    assert (result.citations, result.supported) == (["3.png"], True)
    assert result.checks["2.png"].boxes == [(0.1, 0.2, 0.3, 0.4)]


def test_an_answer_that_stays_disputed_is_unsupported(actor, doubter, inspector_of):
    model = actor(*[actor.look("REASON", "2.png"), actor.respond("2.png")] * 10)
    result = inspector_of(model, verifier=doubter("2.png")).ask(QUESTION)
    assert (result.status, result.supported, len(result.turns)) == ("answered", False, 2 * (1 + MOST_RETURNS))


def test_unchecked_citations_are_neither_supported_nor_unsupported(actor, doubter, inspector_of):
    options = {"method": "socratic", "verifier": doubter("2.png"), "check_citations": False}
    assert inspector_of(actor(actor.respond("2.png")), **options).ask(QUESTION).supported is None
    assert inspector_of(actor(actor.respond()), **options).ask(QUESTION).supported is False


def test_a_server_that_ignores_the_schema_cannot_cite_what_was_never_shown(actor, inspector_of):
    model = actor(
        actor.respond("2.png"), actor.look("REASON", "2.png"), actor.respond("IMG_4507.jpg", "3.png", "2.png")
    )
    result = inspector_of(model).ask(QUESTION)
    assert "look at a photo first" in model.calls[1].text
    assert (result.citations, result.malformed, result.invented) == (["2.png"], 2, 3)
    assert "dropped" in result.notices[0]


def test_without_the_constraint_no_schema_is_sent_and_refusals_end_the_question(actor, inspector_of):
    result = inspector_of(model := actor("The beam."), constrained=False).ask(QUESTION)
    assert [call.schema for call in model.calls] == [None] * MOST_REFUSALS_IN_A_ROW
    assert (result.status, result.supported, result.citations) == ("no answer", False, [])


@pytest.mark.parametrize("role", ["model", "verifier"])
def test_a_failure_is_raised_and_the_saved_trace_says_whose(actor, doubter, inspector_of, tmp_path, role):
    def fail(*_):
        raise SampleError("It is down.")

    verifier = doubter()
    verifier.check_all = fail
    model = actor(actor.look("REASON", "2.png"), fail if role == "model" else actor.respond("2.png"))
    with pytest.raises(SampleError):
        inspector_of(model, verifier=verifier, out=tmp_path / "out").ask(QUESTION)
    [trace] = read_traces(tmp_path / "out")
    assert (trace.status, trace.error, trace.turns[0].photos) == (f"{role} failed", "It is down.", ["2.png"])
    assert not trace.supported


def test_each_turn_is_saved_before_it_is_reported_and_cancelling_stops_the_next(
    actor, inspector_of, tmp_path
):
    saved = []
    result = inspector_of(actor(actor.look("REASON", "2.png")), out=tmp_path / "out").ask(
        QUESTION,
        on_turn=lambda _: saved.append(len(read_traces(tmp_path / "out")[0].turns)),
        cancelled=lambda: len(saved) == 2,
    )
    assert (saved, result.status) == ([1, 2], "cancelled")
    assert (tmp_path / "out" / result.pictures["2.png"]).is_file()
