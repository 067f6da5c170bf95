import pytest

from sightcheck.core.errors import InputError
from sightcheck.core.overrides import save_overrides
from sightcheck.core.params import Params
from sightcheck.core.profiles import render


@pytest.fixture
def path(tmp_path):
    (tmp_path / "params.yaml").write_text(render(Params()), "utf-8")
    return tmp_path / "params.yaml"


def test_only_the_named_lines_change_and_they_keep_their_comments(path):
    before = path.read_text("utf-8").splitlines()
    params = save_overrides(path, ["train.learning_rate=2e-5", "build.sources=[generated, my photos]"])
    assert (params.train.learning_rate, params.build.sources) == (2e-5, ("generated", "my photos"))
    assert Params.load(path) == params
    after = path.read_text("utf-8").splitlines()
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    assert [old.partition("#")[2] == new.partition("#")[2] != "" for old, new in changed] == [True, True]


def test_a_setting_that_the_file_leaves_out_is_added(path):
    path.write_text("seed: 3\n")
    save_overrides(path, ["train.reward.mode=joint"])
    assert (Params.load(path).seed, Params.load(path).train.reward.mode) == (3, "joint")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.steps", "expected KEY=VALUE"),
        ("train.steps=", "expected KEY=VALUE"),
        ("train.steps=-1", "--set: train.steps is -1"),
        ("train.steps=[1", "not valid YAML"),
        ("train=3", "train is a section"),
        ("train.learning_rate=.nan", "--set: train.learning_rate is nan"),
        ("build.sources=photos", r"should be a list, such as \[photos\]"),
        ("policy.region=line", "--set: policy: region `line` needs kind `tokens`"),
    ],
)
def test_a_bad_assignment_is_named_and_changes_nothing(path, assignment, message):
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        save_overrides(path, ["seed=1", assignment])
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "text", ["run #2", "1234e56", "a: b", "${seed} $(id) 试验", "[draft", "it's", "true"]
)
def test_text_stays_as_it_was_typed(path, text):
    save_overrides(path, [f"tracking.experiment={text}", "model.revision='0123'"])
    assert (Params.load(path).tracking.experiment, Params.load(path).model.revision) == (text, "0123")


def test_the_default_learning_rates_follow_the_weights_that_are_trained(path):
    def rates(*assignments):
        params = save_overrides(path, assignments)
        return params.warmup.learning_rate, params.train.learning_rate

    assert rates("policy.kind=tokens") == (3e-3, 1e-4)
    assert rates("policy.tokens.weights=all") == (1e-5, 1e-6)
    assert rates("train.learning_rate=1e-4") == (1e-5, 1e-4)
