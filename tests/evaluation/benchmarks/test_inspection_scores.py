import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.evaluation.benchmarks.inspection import score
from sightcheck.evaluation.benchmarks.inspection_answers import Answer
from sightcheck.evaluation.benchmarks.inspection_bridge import Bridge
from sightcheck.evaluation.benchmarks.inspection_cases import Case, read_cases
from sightcheck.evaluation.benchmarks.inspection_judge import after_over_citation
from sightcheck.evaluation.benchmarks.inspection_scores import score_answers
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import figure_rows
from sightcheck.inspection.scales import Level, Scale


def scored(data, path=None, **options):
    return score(Options(data=str(path or data.root), **options), data.predictions, None).as_json()


def values(figures):
    return {name: (one["value"], one["n"]) for depth, name, one in figure_rows(figures) if one and not depth}


def change(root, statement):
    with closing(sqlite3.connect(root / "test.db")) as database, database:
        database.execute(statement)


def test_figures_equal_those_worked_by_hand(bridge_eqa):
    found = scored(bridge_eqa)
    assert values(found) == {
        "citation_precision": (0.55, 5),  # 1/2, 1, 1/4, 0 and 1; the fifth question has no references
        "citation_recall": (0.5667, 5),  # 1/2, 1, 1/3, 0 and 1
        "rating_exact": (0.2, 5),  # 0 for 0; the third question has no true rating
        "rating_within_one": (0.6, 5),  # and 7 for 6, and 0 for 1
        "rating_coverage": (0.8, 5),
        "rating_exact_when_given": (0.25, 4),
        "rating_within_one_when_given": (0.75, 4),
    }
    assert found["rating_exact"]["low"] < 0.2 < found["rating_exact"]["high"]
    assert (found["citations"], found["invented_citations"], found["missing_ratings"]) == (9, 1, 1)
    assert list(found["types"]) == ["aggregation", "comparison", "other", "relational", "spatial"]
    assert values(found["types"]["comparison"]) == {
        "citation_precision": (0.25, 1),
        "citation_recall": (0.3333, 1),
    }
    assert values(found["types"]["spatial"])["rating_within_one"] == (0.5, 2)
    assert (found["benchmark"], found["generated"]) == ("BridgeEQA", False)


def test_a_question_that_is_left_out_is_wrong(bridge_eqa):
    bridge_eqa.predictions.write_text(bridge_eqa.predictions.read_text().split("\n")[0])
    found = values(scored(bridge_eqa))
    assert (found["rating_exact"], found["citation_recall"]) == ((0.2, 5), (0.1, 5))
    assert found["rating_exact_when_given"] == (1, 1)


def test_neighbours_are_those_of_the_scale_and_a_rating_off_it_is_wrong(tmp_path):
    scale = Scale(name="pipes", levels=[Level(rating=grade, meaning=grade) for grade in "ABC"])
    cases = [Case(str(id), Bridge(tmp_path), "How is it?", Answer(rating="C")) for id in range(4)]
    answers = {str(id): Answer(rating=grade) for id, grade in enumerate("cBAD")}
    found = score_answers(cases, answers, scale).as_json()
    assert (found["rating_exact"]["value"], found["rating_within_one"]["value"]) == (0.25, 0.5)
    assert (found["rating_coverage"]["value"], found["off_scale"]) == (1, 1)


def test_every_way_of_naming_the_data_gives_the_same_questions(bridge_eqa):
    root = bridge_eqa.root
    whole = read_cases(root)
    assert read_cases(root / "test.db") == read_cases(root.parent) == whole
    assert read_cases(root / "B") == read_cases(root / "B/qa_pairs.json") == whole[3:]
    with pytest.raises(InputError, match=r"no train\.db here"):
        read_cases(root, "train")
    (root / "test.db").unlink()
    assert [(case.id, case.truth) for case in read_cases(root / "A")] == [(c.id, c.truth) for c in whole[:3]]
    assert [case.id for case in read_cases(root)][2:4] == ["A/3", "B/1"]


def test_the_database_alone_is_enough_to_score(bridge_eqa):
    shutil.rmtree(bridge_eqa.root / "B")
    found = scored(bridge_eqa, bridge_eqa.root / "test.db")
    assert (found["citation_precision"]["value"], found["missing_references"]) == (0.55, 2)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE test SET condition_rating = 12 WHERE id = 2", "question 2: 12 is not a rating"),
        ("UPDATE test SET reference_images = '[a' WHERE id = 3", "question 3: reference_images.*not valid"),
        ("UPDATE test SET bridge = '../A' WHERE id = 4", "question 4: bridge"),
        ("UPDATE test SET id = 1", "two questions have the id 1"),
        ("ALTER TABLE test DROP COLUMN answer", "no column answer"),
        ("DELETE FROM test", "no questions"),
    ],
)
def test_a_faulty_database_is_refused_with_the_place(bridge_eqa, statement, message):
    change(bridge_eqa.root, statement)
    with pytest.raises(InputError, match=message):
        scored(bridge_eqa)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": 9, "answer": "x"}, "has no case '9'"),
        ({"id": 1, "text": "x"}, "no answer, reference_images or condition_rating"),
        ({"id": 1, "condition_rating": {"value": 7}}, "condition_rating is"),
        ({"id": 1, "reference_images": {"a1.png": 1}}, "Give a list"),
    ],
)
def test_a_faulty_prediction_is_refused_with_its_line(bridge_eqa, row, message):
    bridge_eqa.predictions.write_text("\n" + json.dumps(row))
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        scored(bridge_eqa)


def test_a_judge_gives_correctness_and_relevance_and_is_asked_once(bridge_eqa, chat_server):
    def reply(request):
        if isinstance(asked := request["messages"][0]["content"], str):
            marks = {"Failed.": '{"mark": 5}', "On a beam.": "<think>mark: 1</think> 4", "Closed.": "Mark: 2"}
            return next((mark for said, mark in marks.items() if f'"{said}' in asked), '{"mark": 1}')
        return json.dumps({"relevance": 0.8})

    judge = chat_server(reply)
    found = scored(bridge_eqa, judge="marker", judge_url=judge.url)
    assert values(found)["correctness"] == (0.3333, 6)  # 1, 3/4, 0, no answer, 1/4 and 0
    assert values(found)["citation_relevance"] == (0.6, 5)  # 0.8 three times, 3/4 of it, and no citation
    assert found["judge"] == "marker" and len(judge.requests) == 5 + 4
    shown = [json.dumps(request).count('"type": "image_url"') for request in judge.requests]
    assert sorted(shown) == [0] * 5 + [1 + 1, 2 + 2, 2 + 2, 3 + 3]
    assert scored(bridge_eqa, judge="marker", judge_url=judge.url) == found and len(judge.requests) == 9


def test_citing_many_times_the_references_costs_more_and_more(bridge_eqa, chat_server):
    truth = Answer(citations=("a", "b"))
    left = [after_over_citation(Answer(citations=("x",) * count), truth) for count in (3, 4, 6, 9, 10)]
    assert left == [1, 0.9, 0.75, 0.75, 0.5]
    bridge_eqa.predictions.write_text(json.dumps({"id": 2, "reference_images": [0, 2, 3]}))
    found = scored(bridge_eqa, judge="marker", judge_url=chat_server(lambda _: "1").url)
    assert found["citation_relevance"]["value"] == 0.75 / 5


@pytest.mark.parametrize("said", ["It is fine.", '{"mark": 7, "relevance": 7}'])
def test_a_judge_that_gives_no_grade_is_an_error_and_no_score(bridge_eqa, chat_server, said):
    with pytest.raises(SightcheckError, match="The judge gave no"):
        scored(bridge_eqa, judge="marker", judge_url=chat_server(lambda _: said).url)
