"""The vLLM server that training samples from and loads weights into."""

from typing import Any

from pydantic import BaseModel, ValidationError

from sightcheck.core.sections.vllm import VllmParams
from sightcheck.models.vllm_client import Drawn, VllmClient, picture_part

INFO = "/server_info?config_format=json"
SEES_FOLDER = "must see train.vllm.folder at the same path"
ADVICE = {
    (INFO, 404): "It needs VLLM_SERVER_DEV_MODE=1. ",
    ("/v1/load_lora_adapter", 404): f"It needs VLLM_ALLOW_RUNTIME_LORA_UPDATING=1, and {SEES_FOLDER}. ",
    ("/collective_rpc", 500): f"It {SEES_FOLDER}, and must serve model.name. Restart it. ",
}


class _Lora(BaseModel):
    max_lora_rank: int


class _Config(BaseModel):
    lora_config: _Lora | None


class _Info(BaseModel):
    vllm_config: _Config


class Server(VllmClient):
    advice = ADVICE

    def __init__(self, settings: VllmParams) -> None:
        assert settings.url
        super().__init__(settings.url, settings.requests, settings.timeout)

    def draw(
        self, text: str, pictures: list[str], count: int, **options: Any
    ) -> tuple[list[int], list[Drawn]]:
        """Go on from a whole prompt, which the server's template passes through. Pictures are data URLs."""
        content = [{"type": "text", "text": text}, *map(picture_part, pictures)]
        return self.complete([{"role": "user", "content": content}], count, **options)

    def largest_adapter_rank(self) -> int:
        """0 when the server takes no adapters."""
        try:
            lora = _Info.model_validate_json(self._request("GET", INFO)).vllm_config.lora_config
        except ValidationError:
            raise self.failure(f"{INFO} did not give its settings.") from None
        return lora.max_lora_rank if lora else 0
