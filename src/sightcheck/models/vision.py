"""What the detectors and SAM share: loading, and pictures as their input."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import placement


def load_part(kind: Any, folder: Path, **options: Any) -> Any:
    """A model, configuration, tokenizer or processor of that class."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(folder, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"{folder}: not a model that loads ({cause})") from None


def load_weights(kind: Any, folder: Path, **options: Any) -> Any:
    """Frozen, in float32, and on the GPU if there is one."""
    model, loading = load_part(kind, folder, dtype=torch.float32, output_loading_info=True, **options)
    if missing := loading["missing_keys"]:  # transformers would leave them random
        raise InputError(f"{folder}: the model's weights lack {min(missing)}.")
    return model.to(placement(ModelParams())[0]).eval().requires_grad_(False)


def pixels(picture: Image.Image, size: tuple[int, int], processor: Any) -> torch.Tensor:
    """A batch of one, normalised as the processor would, but at a size of the caller's choice."""
    values = np.asarray(picture.resize(size, processor.resample), np.float32) / 255
    values = (values - np.float32(processor.image_mean)) / np.float32(processor.image_std)
    return torch.from_numpy(values).permute(2, 0, 1)[None]
