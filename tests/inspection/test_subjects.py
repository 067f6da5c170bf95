import pytest

from sightcheck.inspection.subjects import labels_in, subjects_of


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


def test_a_label_is_a_word_with_its_number_or_letter():
    assert labels_in("the leak between Ring 12b and manhole C, near a joint") == {"ring 12b", "manhole c"}
