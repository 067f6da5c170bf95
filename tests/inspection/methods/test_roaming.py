from sightcheck.inspection.context import LARGE, MOST_SHOWINGS, MOST_TURNS, tokens_in

QUESTION = "Is the pier cracked?"


def test_each_turn_offers_only_what_is_legal_then(actor, inspector_of):
    model = actor(
        actor.look("MOVE", "1.png"), actor.look("COMPARE", "4.png", "5.png"), actor.respond("4.png")
    )
    result = inspector_of(model).ask(QUESTION)
    first, second, third = map(actor.offered, model.calls)
    assert sorted(first["MOVE"]) == ["1.png", "7.png"] and "RESPOND" not in first
    assert sorted(second["MOVE"]) == ["0.png", "2.png"] and second["RESPOND"] == ["1.png"]
    assert third["RESPOND"] == ["1.png", "4.png", "5.png"]
    assert (result.citations, result.rating, result.meaning) == (["4.png"], 6, "satisfactory")


def test_photos_land_at_the_end_for_one_turn_and_leave_their_notes(actor, inspector_of):
    model = actor(
        actor.look("COMPARE", "2.png", "3.png"),
        actor.look("REASON", "5.png", notes="A wide crack in 3.png."),
        actor.respond("3.png"),
    )
    result = inspector_of(model).ask(QUESTION)
    assert [call.pictures for call in model.calls] == [[], ["2.png", "3.png"], ["5.png"]]
    assert model.calls[1].parts[-1].name == "3.png"
    assert "COMPARE 2.png, 3.png. A wide crack in 3.png." in model.calls[2].text
    assert (result.showings, result.image_tokens) == (3, 3 * 64)


def test_all_but_the_question_and_what_follows_it_is_shared(actor, inspector_of):
    model = actor("no")
    inspector = inspector_of(model)
    inspector.ask(QUESTION), inspector.ask("How wide is the river?")
    first, last = (call.text.partition("Question:")[0] for call in (model.calls[0], model.calls[-1]))
    assert first == last and "7.png: A wide river with trees. [next to 0.png]" in first


def test_a_model_that_never_stops_looking_must_answer_when_its_showings_are_spent(actor, inspector_of):
    def greedy(call):
        offered = actor.offered(call)
        return actor.look("REASON", "2.png") if "REASON" in offered else actor.respond("2.png")

    result = inspector_of(actor(greedy)).ask(QUESTION)
    assert (result.status, result.showings) == ("answered", MOST_SHOWINGS)


def test_the_last_turn_can_only_answer_and_the_context_holds_its_budget_at_1000_photos(actor, inspector_of):
    def dawdling(call):
        if list(actor.offered(call)) == ["RESPOND"]:
            return actor.respond("999.png")
        return actor.look("REASON", "999.png" if len(model.calls) % 2 else "none.png", notes="0 " * 500)

    texts = dict.fromkeys((f"{number}.png" for number in range(999)), "A wide river with trees. " * 60)
    model = actor(dawdling)
    result = inspector_of(model, 1000, texts | {"999.png": "A cracked pier."}).ask(QUESTION)
    assert (len(result.turns), result.citations) == (MOST_TURNS, ["999.png"])
    assert max(tokens_in(call.text) for call in model.calls) < LARGE.graph + LARGE.notes + 2000


def test_starting_from_the_photos_shows_them_once_and_lets_any_be_cited(actor, inspector_of):
    model = actor(actor.look("REASON", "2.png", notes="Only 2.png has a crack."), actor.respond("6.png"))
    result = inspector_of(model, method="emvr-photos").ask(QUESTION)
    assert [len(call.pictures) for call in model.calls] == [8, 1]
    assert "Only 2.png has a crack." in model.calls[1].text
    assert result.citations == ["6.png"]
