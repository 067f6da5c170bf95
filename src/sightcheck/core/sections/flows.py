from typing import Literal

from pydantic import Field, field_validator

from sightcheck.core.privacy import is_plain_address
from sightcheck.core.sections.section import Section


class FlowsParams(Section):
    target: Literal["local", "kubernetes"] = Field(
        "local", description="local (`sightcheck serve`) or kubernetes"
    )
    service_url: str | None = Field(None, description="Where it is checked; null finds it")
    wait_seconds: float = Field(900, gt=0, description="For a rollout, and for the service's answers")

    @field_validator("service_url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url is not None and not is_plain_address(url):
            raise ValueError("expected http://HOST:PORT, with no password or query; set SIGHTCHECK_TOKEN")
        return url
