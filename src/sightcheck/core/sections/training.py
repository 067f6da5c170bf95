from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from sightcheck.core.sections.roles import RoleParams
from sightcheck.core.sections.section import Section
from sightcheck.core.sections.vllm import VllmParams


class FitParams(Section):
    """What the warm-up and RL have in common."""

    rate_for_all_weights: ClassVar[float]  # the usual default would wreck a pretrained model

    steps: int = Field(ge=0)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(0.05, ge=0, description="Of AdamW")
    max_grad_norm: float = Field(1.0, gt=0, description="Gradients are clipped to this norm")
    claims_per_picture: int = Field(8, ge=1, description="Claims on one picture that are drawn together")
    checkpoints: int = Field(8, ge=1, description="Times to validate and save, evenly spread")
    validation_samples: int = Field(2000, ge=2, description="Most samples that a validation asks")
    # Out of the repr, and so of the checkpoints' hash: a run can resume on another number of workers.
    workers: int = Field(
        1, ge=1, le=1024, repr=False, description="More than 1 shares each step among Ray workers"
    )
    collapse_patience: int = Field(
        2, ge=0, description="Validations in a row, collapsed to one verdict, that stop the stage; 0 is off"
    )

    @model_validator(mode="before")
    @classmethod
    def _null_rate_is_unset(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("learning_rate") is None:
            return {name: value for name, value in given.items() if name != "learning_rate"}
        return given


class WarmupParams(FitParams):
    rate_for_all_weights = 1e-5

    steps: int = Field(1500, ge=0, description="0 skips the stage, for models that can already box")
    batch_size: int = Field(64, ge=1, description="Samples a step")
    learning_rate: float = Field(3e-3, gt=0, description="At its peak; null is 3e-3, or 1e-5 for all weights")


class JudgeParams(RoleParams):
    role = "judge"
    model: str | None = Field(None, description="Scores explanations, for policy.region `text`")
    # Out of the checkpoints' hash, so that a server that moves costs no checkpoint.
    base_url: str | None = Field(None, repr=False, description="Of its endpoint; null runs it in the trainer")


class RewardParams(Section):
    mode: Literal["verdict", "joint", "decoupled"] = Field(
        "decoupled", description="See docs/training/method.md"
    )
    iou_threshold: float | None = Field(
        None, gt=0, le=1, description="null pays plain IoU; 0.6 pays 1 from there, as the authors' code does"
    )
    format_weight: float = Field(0.1, ge=0, le=1, description="Share of the reward for a well-formed answer")
    overlong_buffer: int = Field(0, ge=0, description="Last tokens of the limit that are penalised; 0 is off")
    overlong_penalty: float = Field(1.0, ge=0, description="The penalty at the limit")
    judge: JudgeParams = JudgeParams()


class LossParams(Section):
    clip_low: float = Field(0.2, gt=0, lt=1, description="The ratio is clipped at 1 minus this")
    clip_high: float = Field(0.28, gt=0, description="And at 1 plus this")
    dual_clip: float = Field(3.0, gt=1, description="Bound on the ratio where the advantage is negative")
    kl: float = Field(0.0, ge=0, description="Weight of the KL to the policy that RL starts from")
    importance_cap: float = Field(2.0, ge=1, description="Largest weight of a token that vLLM sampled")


class TrainParams(FitParams):
    rate_for_all_weights = 1e-6

    steps: int = Field(200, ge=0, description="Rounds of sampling")
    batch_size: int = Field(64, ge=1, description="Prompts a step")
    learning_rate: float = Field(1e-4, gt=0, description="At its peak; null is 1e-4, or 1e-6 for all weights")
    weight_decay: float = Field(0.0, ge=0, description="Of AdamW")
    group_size: int = Field(8, ge=2, description="Rollouts a prompt")
    updates: int = Field(1, ge=1, description="Mini-batches a step; the clips act from the second on")
    dynamic_sampling: int = Field(
        0, ge=0, description="Extra rounds that replace groups with equal rewards; 0 is off"
    )
    signal_patience: int = Field(
        2000, ge=0, description="Prompts in a row with equal, poor rewards that stop the stage; 0 is off"
    )
    reward: RewardParams = RewardParams()
    loss: LossParams = LossParams()
    vllm: VllmParams = Field(VllmParams(), repr=False)  # a server that moves costs no checkpoint
