import pytest

from sightcheck.core.errors import InputError
from sightcheck.inspection.scales import Scale, open_scale

PIPES = "rating,meaning,best\n1,minor,x\n2,moderate,\n3,severe,\n"


@pytest.fixture
def scale_of(tmp_path):
    def read(suffix, text):
        (path := tmp_path / f"pipes.{suffix}").write_text(text)
        return open_scale(path)

    return read


def test_nbi_has_a_rating_of_zero_and_none_for_not_applicable():
    scale = open_scale("NBI")
    assert scale.ratings == (9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
    assert [scale.parse(value) for value in (0, "0", 7.0, "N", None)] == [0, 0, 7, None, None]
    assert [scale.meaning(rating) for rating in (0, 6, None)] == ["failed", "satisfactory", "not applicable"]
    assert [level.band for level in scale.levels if level.rating in (7, 6, 5, 4)] == [
        "good",
        "fair",
        "fair",
        "poor",
    ]
    assert Scale.model_validate_json(scale.model_dump_json()) == scale
    for value in (10, 6.5, True, "good"):
        with pytest.raises(InputError, match="not a rating of the scale NBI"):
            scale.parse(value)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", PIPES),
        (
            "CSV",
            "\ufeffPipes;\r\nGrade ;Condition;Best\r\n3,0;severe;no\r\n1,0;minor;yes\r\n2;moderate;\r\n;;",
        ),
        (
            "tsv",
            "Code\tDescription\tbest\tNotes\nN/A\tnot seen\n1\tminor\t1\n2\tmoderate\t0\n3\tsevere\t0\tcall",
        ),
        ("yml", "best: 1\nratings:\n  3: severe\n  '2': {meaning: moderate}\n  1: minor\n  N: not seen"),
    ],
)
def test_a_scale_where_higher_is_worse_reads_the_same_however_it_is_saved(scale_of, suffix, text):
    assert scale_of(suffix, text).legend() == "pipes, from best to worst: 1 minor; 2 moderate; 3 severe."


def test_the_direction_is_never_guessed(scale_of):
    scale = scale_of("csv", "rating,meaning,description\n0,sound,no leaks\n1,worn,")
    assert scale.best is None and scale.legend() == "pipes: 0 sound (no leaks); 1 worn."


def test_grades_may_be_letters(scale_of):
    scale = scale_of("yaml", "name: Dams\nbest: A\nratings: {F: unsafe, C: fair, B+: good, A: sound}")
    assert scale.ratings == ("A", "B+", "C", "F") and scale.parse(" b+") == "B+"


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("csv", PIPES + "2,again,", "line 5: the rating 2 is there twice"),
        ("csv", PIPES + "4,,", "line 5: the meaning of 4 is empty"),
        ("csv", PIPES + "4-5,bad,", "line 5: the rating '4-5' is neither"),
        ("csv", PIPES + "Total,3,", "line 5: Total follows 1"),
        ("csv", PIPES + "4,bad,,very", "line 5: 4 cells under 3 columns"),
        ("csv", PIPES + "4,bad,x", "marks 1 and 4"),
        ("csv", "1,minor\n2,severe", "needs a header"),
        ("csv", "rating,meaning,Meaning\n1,a,b\n2,c,d", "line 1: two columns"),
        ("csv", "rating,meaning\n" + "".join(f"{n},a\n" for n in range(102)), "at most 101"),
        ("yaml", "ratings: {1: a}", "at least 2"),
        ("yaml", "ratings: [a, b]", "it needs `ratings:`"),
        ("yaml", "best: 2\nratings: {1: a, 2: b, 3: c}", "must be an end of the scale: 1 or 3"),
        ("yaml", "ratings:\n  1: a\n  2: {meening: b}", "line 3: 'meening' is not one of"),
        ("xlsx", "PK", "Save a spreadsheet as CSV"),
    ],
    ids=range(14),
)
def test_a_faulty_scale_is_refused_with_its_place(scale_of, suffix, text, message):
    with pytest.raises(InputError, match=message):
        scale_of(suffix, text)
