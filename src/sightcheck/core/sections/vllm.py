from pydantic import Field, field_validator

from sightcheck.core.errors import InputError
from sightcheck.core.privacy import is_plain_address
from sightcheck.core.sections.section import Section


class VllmParams(Section):
    url: str | None = Field(None, description="Of a vLLM server to sample from; null samples in the trainer")
    required: bool = Field(False, description="Refuse to train while url is null")
    folder: str = Field("checkpoints/vllm", description="For weights; the server sees it at the same path")
    requests: int = Field(64, ge=1, le=1024, description="Prompts that are at the server at once")
    timeout: float = Field(600.0, gt=0, description="Seconds to wait for one answer")

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        # Settings are committed and logged.
        if url is not None and not is_plain_address(url):
            raise ValueError("give an address such as http://127.0.0.1:8000, and any key in VLLM_API_KEY")
        return url

    def require_url(self) -> None:
        """No validator, since a workspace is made before its server."""
        if self.required and self.url is None:
            raise InputError(
                "train.vllm.required is true, but train.vllm.url names no server. Start one as "
                "docs/training/vllm.md says and add `--set train.vllm.url=http://HOST:8000`, or sample in "
                "the trainer with `--set train.vllm.required=false`."
            )
