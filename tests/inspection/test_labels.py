from sightcheck.inspection.labels import Label, labels_in


def test_a_label_is_a_word_with_its_number_or_letter():
    labels = labels_in("the leak between Ring 12b and manhole C, over 3 joints of SPAN#2")
    assert list(map(str, labels)) == ["Ring 12b", "manhole C", "SPAN 2"]


def test_a_misread_word_still_matches_but_another_number_does_not():
    marks = labels_in("PiiER2. Pier 12. Pile 2. pier 2.")
    assert [Label("Pier", "2").covers(mark) for mark in marks] == [True, False, False, True]
    assert [Label("piers").covers(mark) for mark in marks] == [True, True, False, True]
