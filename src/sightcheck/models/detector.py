"""DETR, which finds COCO's objects in a picture."""

import torch
import transformers
from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder
from sightcheck.models.vision import load_part, load_weights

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
        folder = model_folder(ModelParams(name=NAME))
        config = load_part(transformers.DetrConfig, folder)
        config.backbone_config = transformers.ResNetConfig.from_dict({"out_features": ["stage4"]})
        self._model = load_weights(
            transformers.DetrForObjectDetection, folder, config=config, key_mapping=_RENAMED
        )
        self._processor = load_part(transformers.DetrImageProcessorPil, folder)
        self.identity = {"name": NAME, "weights": folder.name}
        self.classes = set(config.id2label.values())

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
