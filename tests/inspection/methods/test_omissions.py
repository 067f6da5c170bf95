import pytest


@pytest.fixture
def notices(actor, inspector_of):
    """Of a small model that says yes to the first photos."""

    def obey(call):
        action, names = [*actor.offered(call).items()][-1]
        if action != "RESPOND":
            return actor.look(action, names[0])
        return {"step": {"action": "RESPOND", "citations": names, "rating": None}}

    def ask(question, photos=8, yes=0):
        chances = {f"{number}.png": 0.9 - number / 100 for number in range(yes)}
        model = actor(obey, name="tiny-256M", sees=lambda photo, _: chances.get(photo, 0.01))
        return " ".join(inspector_of(model, photos).ask(question).notices)

    return ask


def test_finds_past_the_limit_of_citations_are_named(notices):
    assert notices("Where are the cracks?", yes=7).endswith("also said yes of 5.png, 6.png.")
    assert notices("Where are the cracks?", yes=5) == ""


def test_photos_that_the_search_never_reached_are_counted(notices):
    assert "before 4 of 14 photos" in notices("Where are the cracks?", photos=14)
    assert notices("Where are the cracks?", photos=10) == ""


def test_defects_that_were_never_searched_for_are_counted(notices):
    assert "4 of the question's 5" in notices("Any cracks, rust, spalling, leaks or efflorescence?")


def test_a_question_of_safety_is_not_passed_off_as_answered(notices):
    assert "cannot judge" in notices("Is the bridge safe to drive on?")
