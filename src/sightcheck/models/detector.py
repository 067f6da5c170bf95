"""DETR, which finds COCO's objects in a picture."""

from typing import Any

import torch
import transformers
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder

NAME = "facebook/detr-resnet-50"
# Its ResNet is stored under timm's names. timm needs torchvision, and transformers' own ResNet does not.
_RENAMED = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
    **{
        rf"model\.layer{stage + 1}\.(\d+)\.{theirs}\.": rf"model.encoder.stages.{stage}.layers.\1.{ours}."
        for stage in range(4)
        for theirs, ours in {
            **{f"conv{at + 1}": f"layer.{at}.convolution" for at in range(3)},
            **{f"bn{at + 1}": f"layer.{at}.normalization" for at in range(3)},
            r"downsample\.0": "shortcut.convolution",
            r"downsample\.1": "shortcut.normalization",
        }.items()
    },
}


class Detector:
    def __init__(self) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = model_folder(ModelParams(name=NAME))
        config: Any = transformers.DetrConfig.from_pretrained(folder)
        config.backbone_config = transformers.ResNetConfig.from_dict({"out_features": ["stage4"]})
        loaded: Any = transformers.DetrForObjectDetection.from_pretrained(
            folder, config=config, key_mapping=_RENAMED, output_loading_info=True
        )
        model, loading = loaded
        if missing := loading["missing_keys"]:  # transformers would leave them random
            raise InputError(f"{folder}: the detector's weights lack {min(missing)}.")
        self.identity = {"name": NAME, "weights": folder.name}
        self.classes = set(config.id2label.values())
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._processor = transformers.DetrImageProcessorPil.from_pretrained(folder)

    @torch.no_grad()
    def detect(self, picture: Image.Image, threshold: float) -> list[tuple[str, float, Box]]:
        """Each object's class, confidence and box, the surest first."""
        outputs = self._model(**self._processor(images=picture, return_tensors="pt").to(self._model.device))
        (found,) = self._processor.post_process_object_detection(outputs, threshold)
        labels, scores, boxes = (found[key].tolist() for key in ("labels", "scores", "boxes"))
        objects = [
            (self._model.config.id2label[label], score, Box(*(min(max(value, 0), 1) for value in box)))
            for label, score, box in zip(labels, scores, boxes, strict=True)
        ]
        return sorted(objects, key=lambda each: -each[1])
