from pydantic import Field

from sightcheck.core.sections.section import Section


class ReleaseParams(Section):
    name: str = Field("verifier", pattern=r"^\w[\w.-]*$", description="The registered model in MLflow")
    min_gain: float = Field(
        0.005, ge=0, lt=1, description="The gain in score, at the interval's low end, must be above this"
    )
    slice_margin: float = Field(
        0.05, ge=0, le=1, description="Most that accuracy or IoU may fall on a kind of claim or a source"
    )
    min_groups: int = Field(10, ge=2, description="Fewest test photos, new to both models, to decide on")
