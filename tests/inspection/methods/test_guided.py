import pytest

from sightcheck.inspection.context import MOST_SHOWINGS

GATES = {
    "1.png": "Marked Gate 1.",
    "2.png": "Marked GATE1.",
    "3.png": "Marked Gate 1.",
    "5.png": "Marked Gate 2.",
}


@pytest.fixture
def small(actor):
    """It takes the last action on offer, and sees what `chances` says."""

    def obey(call):
        if call.schema is None:
            return "Three."
        action, names = [*actor.offered(call).items()][-1]
        if action != "RESPOND":
            return actor.look(action, names[0])
        rating = call.schema["properties"]["step"]["properties"]["rating"]
        first = rating["anyOf"][0]["enum"][0] if "anyOf" in rating else None
        return {"step": {"action": "RESPOND", "citations": names, "rating": first}}

    return lambda chances: actor(obey, name="tiny-256M", sees=lambda photo, _: chances.get(photo, 0.01))


def test_a_label_decides_where_it_looks_and_its_looks_decide_what_it_cites(small, inspector_of):
    model = small({"2.png": 0.7, "3.png": 0.4, "5.png": 0.99})
    result = inspector_of(model, texts=GATES).ask("How bad is the corrosion on Gate 1?")
    assert sorted(photo for photo, _ in model.probes) == ["1.png", "2.png", "3.png"]
    assert result.citations == ["2.png", "3.png"]
    assert result.answer == "The model sees rust on Gate 1 in 2.png, and less surely in 3.png."
    assert result.rating == 6  # the first of the scale's middle ratings


def test_photos_of_a_sound_element_are_the_evidence_that_it_is_sound(small, doubter, inspector_of):
    result = inspector_of(small({}), texts=GATES, verifier=(verifier := doubter())).ask("Is Gate 2 cracked?")
    assert (
        result.answer
        == "The model sees no clear sign of cracks on Gate 2 in the one photo that it looked at."
    )
    assert (verifier.claims, result.supported) == ([("5.png", "The photo shows Gate 2.")], True)
    assert result.rating is None


def test_a_question_about_a_kind_of_element_names_those_that_it_finds(small, inspector_of):
    result = inspector_of(small({"5.png": 1, "0.png": 1}), texts=GATES).ask("Which gates leak?")
    assert result.answer == "The model sees leakage on the gates in 5.png (Gate 2)."


def test_an_element_that_no_description_names_is_not_passed_off_as_found(small, inspector_of):
    result = inspector_of(small({"5.png": 0.9}), texts=GATES).ask("Is Gate 9 cracked?")
    assert result.answer == "No photo could be identified as Gate 9. The model sees cracks in 5.png."


def test_a_search_follows_edges_from_a_find_and_stays_within_its_showings(small, inspector_of):
    model = small(dict.fromkeys(["30.png", "31.png", "32.png"], 0.9))
    result = inspector_of(model, 48, {"30.png": "Damage: cracks."}).ask("Where is the concrete cracked?")
    assert result.citations == ["30.png", "31.png", "32.png"]
    assert result.showings <= MOST_SHOWINGS


def test_a_search_that_finds_nothing_cites_nothing(small, inspector_of):
    result = inspector_of(small({})).ask("Where is the concrete cracked?")
    assert (result.status, result.citations, result.supported) == ("answered", [], False)


def test_a_question_that_is_not_about_damage_gets_the_models_own_words_and_no_rating(small, inspector_of):
    result = inspector_of(small({"4.png": 0.9}), 48).ask("How many lanes are there?")
    assert result.answer.endswith('about 4.png, it said: "Three."')
    assert (result.rating, result.showings) == (None, MOST_SHOWINGS)


def test_a_disputed_photo_gives_way_to_others_and_stays_only_when_there_are_none(
    small, doubter, inspector_of
):
    chances, question = {"2.png": 0.9, "3.png": 0.8}, "Is Gate 1 cracked?"
    result = inspector_of(small(chances), texts=GATES, verifier=doubter("2.png")).ask(question)
    assert (result.citations, result.supported) == (["3.png"], True)
    result = inspector_of(small(chances), texts=GATES, verifier=doubter(*chances)).ask(question)
    assert (result.citations, result.supported) == (["2.png", "3.png"], False)


def test_a_disputed_search_goes_on_to_photos_that_it_had_not_reached(small, doubter, inspector_of):
    model = small({"0.png": 0.9, "10.png": 0.9})
    result = inspector_of(model, 48, verifier=doubter("0.png")).ask("Where are the cracks?")
    assert [turn.photos for turn in result.turns if turn.action == "RESPOND"] == [["0.png"], ["10.png"]]
