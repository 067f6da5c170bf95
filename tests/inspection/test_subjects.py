import pytest

from sightcheck.inspection.subjects import subjects_of


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("How severe is the corrosion at the north abutment?", ["corrosion at the north abutment"]),
        ("Which is worse, Gate 1 or Abutment A?", ["Gate 1", "Abutment A"]),
        ("Are there any signs of scour?", ["scour"]),
        ("What is the overall condition?", ["What is the overall condition"]),
    ],
)
def test_a_question_is_cut_down_to_what_a_photo_can_show(question, subjects):
    assert subjects_of(question) == subjects
