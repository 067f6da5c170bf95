from pydantic import Field

from sightcheck.core.sections.section import Section


class BuildParams(Section):
    sources: tuple[str, ...] = Field(
        ("generated",),
        min_length=1,
        description="Folders, files, `generated`, `generated-suite` or `generated-inspections`",
    )
    scenes: int = Field(560, ge=1, le=1_000_000, description="Scenes that each generated source draws")
    held_out_scenes: int = Field(55, ge=3, description="Most generated scenes in val, and in test")
    complete_classes: tuple[str, ...] = Field(
        (), description="Classes of which every object is labelled; `*` means all"
    )
    class_names: dict[str, str] = Field({}, description="What claims call a class, such as `RBC: red cell`")
    smallest_object: float = Field(
        0.02, gt=0, lt=1, description="Share of the picture below which no claim rests on an object"
    )
    pictures_per_photo: int = Field(
        2, ge=1, le=20, description="Most pictures made from one photo; 1 switches editing off"
    )
    claims_per_picture: int = Field(30, ge=2, le=1000, description="Claims to aim for on a training picture")
    held_out_claims_per_picture: int = Field(9, ge=2, le=1000, description="The same in val and test")
    val_share: float = Field(0.12, gt=0, lt=0.5, description="Share of photos for validation")
    test_share: float = Field(0.15, gt=0, lt=0.5, description="Share of photos for the test")
    duplicate_similarity: float = Field(
        0.95, ge=0.5, le=1, description="Photos more alike than this may not lie in two splits"
    )
    workers: int = Field(1, ge=1, le=1024, description="More than 1 shares the pictures among Ray workers")


class DuplicateParams(Section):
    copies: int = Field(1, ge=0, description="Copies of each boxed false sample in the ground stream")
