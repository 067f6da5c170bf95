import pytest
import torch
import transformers
from PIL import Image

from sightcheck.models import detector


@pytest.mark.gpu
def test_the_detector_finds_the_same_on_either_device(tmp_path, monkeypatch):
    torch.manual_seed(0)
    tower = transformers.ResNetConfig(out_features=["stage4"])
    config = transformers.DetrConfig(backbone_config=tower, encoder_layers=1, decoder_layers=1, num_queries=3)
    transformers.DetrForObjectDetection(config).save_pretrained(tmp_path)
    transformers.DetrImageProcessorPil(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    monkeypatch.setattr(detector, "NAME", str(tmp_path))

    def found(device):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: device == "cuda")
        model = detector.Detector()
        assert model._model.device.type == device
        objects = model.detect(Image.radial_gradient("L").convert("RGB"), threshold=0)
        return [number for _, score, box in objects for number in (score, *box.coordinates)]

    on_gpu = found("cuda")
    assert len(on_gpu) == 15 and on_gpu == pytest.approx(found("cpu"), abs=1e-3)
