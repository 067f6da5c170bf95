"""Every setting, as one frozen tree."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.yaml_text import MAX_YAML_BYTES, parse_yaml
from sightcheck.core.sections.benchmarks import BenchmarksParams
from sightcheck.core.sections.data import BuildParams, DuplicateParams
from sightcheck.core.sections.evaluation import EvaluateParams
from sightcheck.core.sections.flows import FlowsParams
from sightcheck.core.sections.kubernetes import KubernetesParams
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.core.sections.release import ReleaseParams
from sightcheck.core.sections.section import Section
from sightcheck.core.sections.study import StudyParams
from sightcheck.core.sections.tracking import TrackingParams
from sightcheck.core.sections.training import FitParams, TrainParams, WarmupParams

Keys = Sequence[str | int]


class Params(Section):
    seed: int = Field(0, ge=0, lt=2**32, description="Of the data, the first weights and the rollouts")
    model: ModelParams = Field(ModelParams(), description="The vision-language model underneath")
    policy: PolicyParams = Field(PolicyParams(), description="How the verifier answers")
    build: BuildParams = Field(BuildParams(), description="Annotated photos become true and false claims")
    duplicate: DuplicateParams = Field(DuplicateParams(), description="False samples join the ground stream")
    warmup: WarmupParams = Field(WarmupParams(), validate_default=True, description="Supervised training")
    train: TrainParams = Field(TrainParams(), validate_default=True, description="Reinforcement learning")
    evaluate: EvaluateParams = Field(EvaluateParams(), description="Scores on the test split")
    benchmarks: BenchmarksParams = Field(BenchmarksParams(), description="More scores of the verifier")
    study: StudyParams = Field(StudyParams(), description="What `sightcheck study` compares")
    tracking: TrackingParams = Field(TrackingParams(), description="What MLflow records")
    release: ReleaseParams = Field(ReleaseParams(), description="What `sightcheck promote` asks of a model")
    flows: FlowsParams = Field(FlowsParams(), description="Where the flows put a new champion")
    kubernetes: KubernetesParams = Field(KubernetesParams(), description="The cluster that KUBECONFIG names")

    @field_validator("warmup", "train")
    @classmethod
    def _rate_suits_the_policy(cls, stage: FitParams, info: ValidationInfo) -> FitParams:
        policy = info.data.get("policy")
        if policy and policy.trains_all_weights and "learning_rate" not in stage.model_fields_set:
            return stage.model_copy(update={"learning_rate": stage.rate_for_all_weights})
        return stage

    @model_validator(mode="after")
    def _vllm_can_sample(self) -> "Params":
        if self.train.vllm.url and self.policy.kind == "head":
            raise ValueError("train.vllm.url needs policy.kind `tokens`; vLLM cannot run the head")
        return self

    @model_validator(mode="after")
    def _text_and_judge_go_together(self) -> "Params":
        reward = self.train.reward
        if self.policy.textual and reward.mode != "verdict" and not reward.judge.model:
            raise ValueError(
                "policy.region `text` needs train.reward.judge.model to score its explanations, such as "
                "Qwen/Qwen3-4B, or google/flan-t5-base on a CPU"
            )
        if reward.judge.model and not self.policy.textual:
            raise ValueError(
                "train.reward.judge.model scores explanations, so it needs policy.kind `tokens` and "
                "policy.region `text`"
            )
        return self

    @classmethod
    def load(cls, path: Path = paths.PARAMS) -> "Params":
        tree = read_yaml(path)
        return cls.check(tree, lambda keys: place_in(path, tree, keys))

    @classmethod
    def check(cls, tree: Mapping[str, Any], place: Callable[[Keys], str]) -> "Params":
        """Name every fault at once; `place` says where a key was written."""
        try:
            return cls.model_validate(tree)
        except ValidationError as error:
            faults = [f"{place(fault['loc'])}: {_explain(fault)}" for fault in error.errors()]
            raise InputError("\n".join(faults)) from None

    def flat(self) -> dict[str, Any]:
        """Every setting under its dotted name."""
        values = {name: attrgetter(name)(self) for name in setting_names()}
        return {name: value for name, value in values.items() if not isinstance(value, Section)}


def yaml() -> YAML:
    """DVC's own parser, so both agree: 1e-4 is a number, `no` is a word, a repeated key is an error."""
    parser = YAML()
    parser.preserve_quotes, parser.width = True, 4096
    parser.representer.add_representer(
        type(None), lambda representer, _: representer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return parser


def read_yaml(path: Path) -> CommentedMap:
    if not path.exists():
        raise InputError(f"{path}: No such file or directory. `sightcheck init DIR` makes a workspace.")
    tree = parse_yaml(read_text(path, MAX_YAML_BYTES), path, yaml())
    if not isinstance(tree, CommentedMap):
        raise InputError(f"{path}: expected lines of the form `name: value`.")
    return tree


def setting_names(section: type[BaseModel] = Params, prefix: str = "") -> list[str]:
    """The dotted name of every section and setting."""
    names = []
    for name, field in section.model_fields.items():
        names.append(prefix + name)
        if isinstance(field.default, Section):
            names += setting_names(type(field.default), f"{prefix}{name}.")
    return names


def unknown_setting(name: str) -> str:
    known = setting_names()
    section, _, last = name.rpartition(".")
    siblings = [other.rpartition(".")[2] for other in known if other.rpartition(".")[0] == section]
    nearest = (
        [f"{section}.{match}".lstrip(".") for match in get_close_matches(last, siblings)]
        or [other for other in known if other.endswith(f".{last}")]
        or get_close_matches(name, known, cutoff=0)
    )
    return f"{name} is not a setting. Did you mean {nearest[0]}?"


def _explain(fault: ErrorDetails) -> str:
    name = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "extra_forbidden":
            return unknown_setting(name)
        case "value_error":
            return f"{name}: {fault['ctx']['error']}.".removeprefix(": ")
        case "tuple_type":
            return f"{name} should be a list, such as [{fault['input']}]."
        case "string_type" if isinstance(fault["input"], int | float):
            return f"{name} should be text, and {fault['input']} is read as a number. Put it in quotes."
        case "model_type":
            return f"{name} should be a section of settings, not {fault['input']!r}."
    return f"{name} is {fault['input']!r}. {fault['msg']}."


def place_in(path: Path, tree: Any, keys: Keys) -> str:
    line = 0
    for key in keys:
        if not isinstance(tree, CommentedMap) or key not in (tree.lc.data or ()):
            break
        line, tree = tree.lc.key(key)[0], tree[key]
    return f"{path}, line {line + 1}"
