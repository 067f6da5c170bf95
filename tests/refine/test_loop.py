"""The loop, on a row of lamps. Each claim says that one lamp is lit, and the verifier reads the pixels."""

import json

import pytest
from PIL import Image

from sightcheck import InputError, refine_picture
from sightcheck.core.errors import SampleError
from sightcheck.core.regions import Box, Line, Point, in_pixels
from sightcheck.refine.areas import with_margin
from sightcheck.refine.page import write_rounds_page
from sightcheck.refine.roles import Edit
from sightcheck.refine.trace import read_trace
from sightcheck.verifier.verdict import Verdict

LAMPS = {name: Box(0.1 + at * 0.3, 0.2, 0.3 + at * 0.3, 0.8) for at, name in enumerate("abc")}
SIZE, OFF, DIM, LIT, ALL = (100, 20), (0, 0, 0), (90, 90, 90), (255, 255, 255), Box(0, 0, 1, 1)


def lamps(lit="", dim=""):
    picture = Image.new("RGB", SIZE)
    for name, box in LAMPS.items():
        picture.paste(LIT if name in lit else DIM if name in dim else OFF, in_pixels(box, SIZE))
    return picture


def colour(picture, name):
    return picture.getpixel(tuple(in_pixels(LAMPS[name].centre, SIZE)))


def lit(picture):
    return "".join(name for name in LAMPS if colour(picture, name) == LIT)


def answer(scripted):
    if isinstance(scripted, BaseException):
        raise scripted
    return scripted


class Cast:
    """The image model gives its script's pictures in turn, and then the last one for ever."""

    def __init__(self, *script, **own):
        self.script, self.seeds, self.regions, self.told, self.checks = script, [], [], [], 0
        self.identity = {"name": "/home/someone/lamps"}
        vars(self).update(own)

    def generate(self, prompt, seed):
        self.seeds.append(seed)
        return answer(self.script[min(len(self.seeds), len(self.script)) - 1])

    def edit(self, picture, instruction, region, seed, outcome=""):
        self.regions.append(region)
        return self.generate(instruction, seed)

    def split(self, prompt):
        return prompt.split()

    def plan(self, picture, claim, verdicts, failed):
        self.told.append((claim, len(failed)))
        return self.repair(picture, claim, verdicts[claim])

    def repair(self, picture, claim, verdict):
        return Edit(claim, "modify", f"Light {claim}.", verdict.regions[0])

    def check_all(self, image, claims):
        self.checks += 1
        return [self.verdict(image, claim) for claim in claims]

    def verdict(self, image, claim):
        return Verdict(True, 0.9) if claim in lit(image) else Verdict(False, 0.9, (LAMPS[claim],))

    def refine(self, image=None, out=None, prompt="a b c", **options):
        roles = dict.fromkeys(("generator", "editor", "planner", "verifier"), self)
        return refine_picture(prompt, image, out, **roles, **options)


def results(refinement):
    return [round.result for round in refinement.rounds[1:]]


def saved(folder):
    with Image.open(folder / "result.png") as picture:
        return lit(picture), read_trace(folder).status


def test_each_picture_is_checked_once_and_only_regions_are_taken():
    cast = Cast(lamps("a"), lamps("b"), lamps("c"))
    result = cast.refine()
    assert (lit(result.first), lit(result.picture), result.status, result.edits) == ("a", "abc", "passed", 2)
    assert cast.checks == 3 and [round.box for round in result.rounds] == [
        None,
        (38, 4, 62, 16),
        (68, 4, 92, 16),
    ]


def test_whole_picture_editing_undoes_an_edit_that_breaks_a_claim():
    cast = Cast(lamps("bc"), lamps("ac"), lamps("abc"))
    result = cast.refine(lamps("a"), strategy="whole")
    assert results(result) == ["undone", "kept", "kept"] and result.rounds[1].reason == "It broke: a"
    assert cast.regions == [None] * 3 and cast.told == [("b", 0), ("c", 0), ("b", 1)]


def test_a_hopeless_claim_leaves_rounds_for_the_others():
    result = Cast(lamps("bc", dim="a")).refine(lamps(), rounds=4)
    assert (result.status, result.passed, lit(result.picture)) == ("out of rounds", False, "bc")
    assert results(result) == ["undone", "kept", "kept", "undone"] and colour(result.picture, "a") == OFF


def delete_then_add(picture, claim, verdict):
    return Edit(claim, "delete" if colour(picture, claim) == DIM else "add", "Mend it.", ALL)


def test_a_repair_may_take_a_delete_and_then_an_add():
    result = Cast(lamps(), lamps("a"), lamps("ab"), repair=delete_then_add).refine(
        lamps("b", "a"), prompt="a b"
    )
    assert result.passed and results(result) == ["kept", "undone", "kept"]
    assert [round.parent for round in result.rounds[1:]] == [0, 1, 1]


def test_a_delete_that_leads_nowhere_is_undone():
    start = lamps("b", dim="a")
    result = Cast(lamps("b"), repair=delete_then_add).refine(start, rounds=6, prompt="a b")
    assert results(result) == ["undone"] * 6 and result.picture.tobytes() == start.tobytes()
    assert [round.parent for round in result.rounds[1:]] == [0, 1, 1, 1, 0, 5]


def test_a_claim_with_two_errors_is_repaired_one_at_a_time():
    def verdict(image, claim):
        dark = tuple(box for name, box in LAMPS.items() if name not in lit(image))
        return Verdict(not dark, 0.9, dark)

    result = Cast(lamps("abc"), verdict=verdict).refine(lamps("a"), prompt="all")
    assert result.passed and len(result.trace.summary()["regions"]) == 2


@pytest.mark.parametrize(("rounds", "fate", "end"), [(2, "kept", "a"), (1, "undone", "b")])
def test_a_count_that_held_by_chance_may_be_upset_but_must_be_restored(rounds, fate, end):
    count = "There is exactly one lamp."

    def verdict(image, claim):
        ok = {count: len(lit(image)) == 1, "a": "a" in lit(image), "b": "b" not in lit(image)}[claim]
        return Verdict(ok, 0.9, () if ok else (LAMPS.get(claim, ALL),))

    result = Cast(lamps("a"), verdict=verdict, split=lambda _: [count, "a", "b"]).refine(
        lamps("b"), rounds=rounds
    )
    assert results(result) == [fate] * rounds and lit(result.picture) == end


@pytest.mark.parametrize(("tells_apart_up_to", "unconfirmed"), [(3, 0), (2, 1)])
def test_a_count_is_unconfirmed_where_the_verifier_accepts_another(tmp_path, tells_apart_up_to, unconfirmed):
    counts = {f"There are exactly {word} lamps.": number for word, number in (("two", 2), ("three", 3))}

    def verdict(image, claim):
        return Verdict(min(counts[claim], tells_apart_up_to) == min(len(lit(image)), tells_apart_up_to), 0.9)

    for shown, claim in zip(("ab", "abc"), counts, strict=True):
        cast = Cast(verdict=verdict, split=lambda prompt: [prompt])
        for _ in ("run", "resume"):
            result = cast.refine(lamps(shown), tmp_path / shown, claim)
            assert result.passed and result.unconfirmed == [claim] * unconfirmed and cast.checks == 2
        page = write_rounds_page(tmp_path / shown).read_text()
        assert page.count("counts unconfirmed") == len(result.trace.summary()["unconfirmed"]) == unconfirmed


def test_a_margin_spares_what_was_repaired_and_is_dropped_after_a_break():
    grown = with_margin(Box(0.2, 0.2, 0.5, 0.5), [Box(0.51, 0.2, 0.7, 0.5)])
    assert grown.coordinates == pytest.approx((0.18, 0.18, 0.5, 0.52))
    near = Edit("b", "modify", "Light b.", Box(0.21, 0, 0.6, 1))  # with a margin, it covers the middle of a
    result = Cast(lamps("b"), repair=lambda *_: near).refine(lamps("a"), prompt="a b")
    assert result.passed and [round.box[0] for round in result.rounds[1:]] == [19, 21]


@pytest.mark.parametrize("mark", [Point(0.2, 0.5), Line(0.3, 0.5, 0.1, 0.5)])
def test_points_and_lines_become_boxes(mark):
    cast = Cast(lamps("a"), verdict=lambda image, claim: Verdict(claim in lit(image), 0.9, (mark,)))
    assert cast.refine(lamps(), prompt="a").rounds[1].box == (8, 8, 32, 12)


def test_an_edit_with_no_place_says_that_it_covers_the_whole_picture():
    cast = Cast(lamps("abc"), repair=lambda _, claim, __: Edit(claim, "add", "Light them.", None))
    summary = cast.refine(lamps()).trace.summary()
    assert summary["regions"] == [(0, 0, *SIZE)] and "whole picture" in summary["notices"][0]


def test_no_round_is_spent_without_a_plan_or_on_an_unreadable_answer():
    unreadable = Verdict(False, 0.5, (ALL,), notice="It could not be parsed.", readable=False)
    for own, notices in (
        ({"repair": lambda *_: None}, []),
        ({"verdict": lambda *_: unreadable}, [unreadable.notice]),
    ):
        result = Cast(lamps("abc"), **own).refine(lamps())
        assert (result.status, result.edits, result.notices) == ("nothing left to try", 0, notices)


def test_best_of_n_ranks_by_claims_then_by_a_clear_gain_in_confidence():
    def verdict(image, claim):
        sure = {"b": 0.85, "c": 0.55}[claim] if colour(image, claim) == DIM else 0.9
        return Verdict(claim in lit(image), sure)

    script = lamps(), lamps("a"), lamps("a", dim="b"), lamps("a", dim="c"), lamps(dim="bc")
    result = Cast(*script, verdict=verdict).refine(strategy="best-of-n", rounds=4)
    assert results(result) == ["kept", "undone", "kept", "undone"] and colour(result.picture, "c") == DIM


def test_strategies_get_the_same_calls_and_seeds():
    def seeds(strategy, seed=7):
        cast = Cast(lamps())
        assert cast.refine(strategy=strategy, rounds=3, seed=seed).status == "out of rounds"
        return cast.seeds

    assert seeds("region") == seeds("whole") == seeds("best-of-n") and seeds("none") == [7]
    assert len({*seeds("region"), *seeds("region", 8)}) == 8


FAILURES = {
    "raises": RuntimeError("secret at /home/someone"),
    "refuses": SampleError("The request was refused."),
    "another size": Image.new("RGB", (20, 100), "white"),
    "no picture": None,
}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
def test_a_failing_editor_loses_no_earlier_round(tmp_path, failure):
    once = Cast(lamps("a"), failure, lamps("abc")).refine(lamps())
    assert once.passed and results(once) == ["kept", "failed", "kept", "kept"]

    result = Cast(lamps("a"), failure).refine(lamps(), tmp_path)
    assert results(result) == ["kept", "failed", "failed", "failed"] and result.error
    assert (lit(result.picture), result.status) == saved(tmp_path) == ("a", "editor failed")
    assert not any(
        text in (tmp_path / "trace.json").read_text() for text in ("secret", "/home", str(tmp_path))
    )

    resumed = Cast(lamps("abc")).refine(lamps(), tmp_path, rounds=3)
    assert results(resumed) == ["kept"] * 3 and saved(tmp_path) == ("abc", "passed")


def test_an_editor_that_never_answered_is_not_said_to_have_run_out_of_rounds():
    assert Cast(None).refine(lamps(), rounds=1).status == "editor failed"
    result = Cast(SampleError("The key is wrong.", stops_run=True)).refine(lamps())
    assert (result.edits, result.error) == (1, "The key is wrong.")


@pytest.mark.parametrize(
    ("step", "error", "status"),
    [
        ("check_all", SampleError("Down."), "verifier failed"),
        ("plan", ValueError(), "planner failed"),
        ("check_all", KeyboardInterrupt(), "cancelled"),
        ("edit", KeyboardInterrupt(), "cancelled"),
    ],
)
def test_a_stopped_run_resumes_to_the_same_end_and_pays_for_nothing_twice(tmp_path, step, error, status):
    whole, stopped, resumed = Cast(lamps(), lamps("abc")), Cast(lamps(), lamps("abc")), Cast(lamps("abc"))
    whole.refine(out=tmp_path / "whole")

    def break_down(round):
        if round.number == 1:
            setattr(stopped, step, lambda *_: answer(error))

    if status == "cancelled":
        with pytest.raises(KeyboardInterrupt):
            stopped.refine(out=tmp_path / "parts", on_round=break_down)
    else:
        assert lit(stopped.refine(out=tmp_path / "parts", on_round=break_down).picture) == "a"
    assert saved(tmp_path / "parts") == ("a", status)
    resumed.refine(out=tmp_path / "parts")
    assert stopped.seeds + resumed.seeds == whole.seeds and stopped.checks + resumed.checks == whole.checks
    for name in ("trace.json", "result.png"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_the_folder_is_whole_during_every_call_and_a_cancelled_run_keeps_its_best(tmp_path):
    seen = []

    def edit(*_):
        seen.append(saved(tmp_path))  # what a kill would leave
        return lamps("abc")

    result = Cast(edit=edit).refine(
        lamps(), tmp_path, cancelled=lambda: seen[1:] and saved(tmp_path)[0] == "ab"
    )
    assert seen == [("", "running"), ("a", "running")]
    assert (lit(result.picture), result.status) == saved(tmp_path) == ("ab", "cancelled")


def test_a_folder_with_other_work_is_refused_untouched(tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    cast = Cast(lamps("abc"))
    cast.refine(lamps(), tmp_path / "run")
    for folder, name in (("mine", "result.png"), ("other", "trace.json")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(json.dumps({"version": 2}))
    before = files()
    for message, image, folder, options in (
        ("other settings: prompt", lamps(), "run", {"prompt": "a b"}),
        ("other settings: image, seed", lamps("a"), "run", {"seed": 1}),
        ("other settings: image", lamps().convert("RGBA"), "run", {}),
        ("overwrite this picture", tmp_path / "run/result.png", "run", {}),
        ("would be overwritten", lamps(), "mine", {}),
        ("format version 1. A later sightcheck", lamps(), "other", {}),
        ("is a file", lamps(), "mine/result.png", {}),
    ):
        with pytest.raises(InputError, match=message):
            cast.refine(image, tmp_path / folder, **options)
    assert files() == before


def test_a_folder_takes_one_run_at_a_time_and_forgives_a_mistyped_model(tmp_path):
    def intrude(round):
        with pytest.raises(InputError, match="another run is writing"):
            Cast().refine(lamps(), tmp_path)

    assert Cast(None, identity={"name": "lmaps"}).refine(lamps(), tmp_path, on_round=intrude).error
    assert Cast(lamps("abc")).refine(lamps(), tmp_path).passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": " "}, "Describe the picture"),
        ({"prompt": "a" * 4001}, "limit is 4,000"),
        ({"prompt": "caf\udce9"}, "UTF-8"),
        ({"prompt": " ".join(map(str, range(65)))}, "65 claims"),
        ({"rounds": 101}, "0 to 100"),
        ({"seed": -1}, "seed is -1"),
        ({"strategy": "regions"}, "Choose one of"),
        ({"image": b"bytes"}, "not bytes"),
    ],
)
def test_a_bad_request_costs_no_call(options, message):
    cast = Cast(lamps())
    with pytest.raises(InputError, match=message):
        cast.refine(**options)
    assert not cast.seeds
