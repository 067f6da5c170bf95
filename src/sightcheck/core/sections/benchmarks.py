from typing import Literal, get_args

from pydantic import Field, field_validator, model_validator

from sightcheck.core.sections.roles import RoleParams
from sightcheck.core.sections.section import Section
from sightcheck.core.sections.training import JudgeParams

BenchmarkName = Literal["viverbench", "refcoco", "refine", "inspection", "navigation"]
BENCHMARKS: tuple[BenchmarkName, ...] = get_args(BenchmarkName)
MAX_GENERATED_CASES = 100_000


class BenchmarkParams(Section):
    data: str = Field("generated", min_length=1, description="A file, a folder, a hub id or `generated`")
    generated_cases: int = Field(36, ge=1, le=MAX_GENERATED_CASES, description="Cases that `generated` draws")
    limit: int | None = Field(None, ge=1, description="Most cases asked of other data; null is all")


class BenchmarkJudgeParams(JudgeParams):
    model: str | None = Field(None, description="Adds the model-judged score")
    base_url: str | None = Field(None, description="Of its endpoint; null runs it here")


class ViverbenchParams(BenchmarkParams):
    judge: BenchmarkJudgeParams = BenchmarkJudgeParams()


class RefcocoParams(BenchmarkParams):
    split: str | None = Field(None, description="null is val")
    images: str | None = Field(None, description="The folder of a pickle's photos; null looks near it")


class GeneratorParams(RoleParams):
    role = "model"
    model: str | None = Field(None, description="A diffusers pipeline or an API's name; null is the painter")


class EditorParams(RoleParams):
    role = "editor"
    model: str | None = Field(None, description="null is the generator")


class PlannerParams(RoleParams):
    role = "planner"
    model: str | None = Field(None, description="A chat model; null is the rules")


class PictureJudgeParams(BenchmarkJudgeParams):
    model: str | None = Field(None, description="A vision model; null is the pixel checker or the detector")


class RefineParams(BenchmarkParams):
    data: str = Field("generated", min_length=1, description="GenEval's, T2I-CoReBench's or `generated`")
    generated_cases: int = Field(
        20, ge=1, le=MAX_GENERATED_CASES, description="Prompts that `generated` draws"
    )
    strategy: Literal["none", "best-of-n", "whole", "region"] = Field(
        "region", description="See docs/refine/method.md"
    )
    rounds: int = Field(10, ge=0, le=100, description="Image model calls after the first picture")
    mistake_rate: float = Field(0.25, ge=0, le=1, description="The painter's, for each object")
    generator: GeneratorParams = GeneratorParams()
    editor: EditorParams = EditorParams()
    planner: PlannerParams = PlannerParams()
    judge: PictureJudgeParams = PictureJudgeParams()

    @model_validator(mode="after")
    def _real_prompts_have_a_real_model(self) -> "RefineParams":
        if self.data != "generated" and not self.generator.model:
            raise ValueError(
                "the painter draws only `generated` prompts, so other data needs generator.model"
            )
        return self


class InspectorParams(RoleParams):
    role = "model"
    model: str | None = Field(None, description="A vision model; null is SmolVLM-256M")


class AnswerJudgeParams(BenchmarkJudgeParams):
    model: str | None = Field(None, description="A vision model; adds correctness and citation relevance")


class InspectionParams(BenchmarkParams):
    data: str = Field("generated", min_length=1, description="BridgeEQA's folder, a bridge or `generated`")
    generated_cases: int = Field(
        6, ge=1, le=18_000, description="Questions, 18 to a structure; few, so that a CPU takes minutes"
    )
    split: str | None = Field(None, description="null is test")
    method: Literal[
        "emvr", "emvr-photos", "multi-frame", "multi-frame-graph", "socratic", "random", "nearest"
    ] = Field("emvr", description="See docs/inspection/benchmarks.md")
    scale: str = Field("nbi", min_length=1, description="Of the ratings: nbi, or a file")
    picture_size: int | None = Field(384, ge=64, description="Small, for a CPU; null is that of `inspect`")
    check_citations: bool = Field(False, description="With models/verifier, if it knows such photos")
    inspector: InspectorParams = InspectorParams()
    judge: AnswerJudgeParams = AnswerJudgeParams()


class NavigationParams(BenchmarkParams):
    data: str = Field("generated", min_length=1, description="Habitat's episodes or `generated`")
    generated_cases: int = Field(
        8, ge=1, le=10_000, description="Episodes, of both kinds in turn; few, so that it takes a minute"
    )
    scenes: str | None = Field(None, description="The folder of the episodes' scenes; null looks near them")
    detector: str | None = Field(None, description="null is noisy labels in generated houses, else OWL-ViT")
    layers: tuple[Literal["memory", "graph", "stop_gate"], ...] = Field(
        ("memory", "graph", "stop_gate"), description="Those of the harness that are on"
    )
    check_stops: bool = Field(False, description="With models/verifier, if it knows such views")
    planner: PlannerParams = PlannerParams()
    replays: int = Field(2, ge=0, description="Episodes that get a replay page")
    workers: int = Field(1, ge=1, description="Episodes at once; more than 1 needs Ray")

    @model_validator(mode="after")
    def _the_gate_asks_the_verifier(self) -> "NavigationParams":
        if self.check_stops and "stop_gate" not in self.layers:
            raise ValueError("check_stops needs stop_gate in layers")
        return self


class BenchmarksParams(Section):
    run: tuple[BenchmarkName, ...] = Field(BENCHMARKS, description="Each one listed is a stage")
    viverbench: ViverbenchParams = ViverbenchParams()
    refcoco: RefcocoParams = RefcocoParams()
    refine: RefineParams = RefineParams()
    inspection: InspectionParams = InspectionParams()
    navigation: NavigationParams = NavigationParams()

    @field_validator("run")
    @classmethod
    def _once_each(cls, names: tuple[BenchmarkName, ...]) -> tuple[BenchmarkName, ...]:
        if len(set(names)) < len(names):
            raise ValueError("a benchmark is listed twice")
        return names
