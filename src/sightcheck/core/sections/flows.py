from typing import Literal

from pydantic import Field, field_validator

from sightcheck.core.privacy import is_plain_address
from sightcheck.core.sections.section import Section


class FlowsParams(Section):
    target: Literal["none", "local", "kubernetes"] = Field(
        "none", description="none, local (`sightcheck serve`) or kubernetes"
    )
    service_url: str = Field("http://127.0.0.1:8000", description="Where that service is checked")
    wait_seconds: float = Field(900, gt=0, description="For a rollout, and for the service's answers")

    @field_validator("service_url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        if not is_plain_address(url):
            raise ValueError("expected http://HOST:PORT, with no password or query; set SIGHTCHECK_TOKEN")
        return url
