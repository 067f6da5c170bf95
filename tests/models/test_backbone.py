import pytest

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import load_backbone


def test_a_missing_gpu_is_named_before_the_model_is_downloaded(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: pytest.fail("asked the hub"))
    with pytest.raises(InputError, match="finds no GPU"):
        load_backbone(ModelParams(name="some/model", device="cuda"))


def test_a_model_that_the_hub_refuses_names_the_setting(monkeypatch):
    def refuse(*_, **__):
        raise OSError("403 Forbidden")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(
        InputError, match=r"some/model: .*403 Forbidden.*Check the name or path.* model\.name"
    ):
        load_backbone(ModelParams(name="some/model"))
