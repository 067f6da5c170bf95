from typing import ClassVar

from pydantic import Field, field_validator, model_validator

from sightcheck.core.privacy import is_plain_address
from sightcheck.core.sections.section import Section


class RoleParams(Section):
    """A model, here or at an endpoint."""

    role: ClassVar[str]  # as in the name of its key's variable
    model: str | None = None
    base_url: str | None = Field(None, description="Of its endpoint; null runs it here")

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url is not None and not is_plain_address(url):
            key = f"SIGHTCHECK_{cls.role.upper()}_API_KEY"
            raise ValueError(f"give an address such as http://127.0.0.1:8000/v1, and any key in {key}")
        return url

    @model_validator(mode="after")
    def _endpoint_names_its_model(self) -> "RoleParams":
        if self.base_url and not self.model:
            raise ValueError(f"base_url needs model, the name that the endpoint knows the {self.role} by")
        return self
