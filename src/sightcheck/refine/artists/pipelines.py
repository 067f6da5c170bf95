"""Load a diffusers pipeline, and find what else its weights can do."""

import hashlib
import inspect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import digest_of
from sightcheck.core.installing import require_extra
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import placement

SAFELY = {"use_safetensors": True, "trust_remote_code": False}


def load_pipeline(name: str) -> tuple[Any, dict[str, str]]:
    """The pipeline that a hub id or a folder holds, and what tells it from others."""
    require_extra("diffusers", f"{name}: with no server's address, an image model runs here, and")
    import diffusers
    import transformers

    for library in (diffusers, transformers):
        library.utils.logging.set_verbosity_error()
        library.utils.logging.disable_progress_bar()
    device, dtype = placement(ModelParams())
    local = Path(name).is_dir()
    folder = Path(name).resolve() if local else _download(name)
    try:
        pipeline = diffusers.DiffusionPipeline.from_pretrained(folder, dtype=dtype, **SAFELY).to(device)
    except (torch.OutOfMemoryError, MemoryError):
        raise SightcheckError(
            f"{name}: its weights do not fit in the memory of {device}, and none are offloaded. "
            "Name a smaller model, or serve this one and give its address."
        ) from None
    except Exception as error:  # each component's library raises its own types
        raise InputError(
            f"{name}: not a diffusers pipeline that loads ({first_line(error)}) "
            "It must have safetensors weights, and no code of its own."
        ) from None
    if "prompt" not in parameters(pipeline) or "Control" in type(pipeline).__name__:
        raise InputError(f"{name}: a {type(pipeline).__name__} does not draw or edit from words alone.")
    version = _fingerprint(folder) if local else folder.name
    return pipeline, {"name": name, "version": version, "dtype": str(dtype).removeprefix("torch.")}


def as_generator(pipeline: Any) -> Any:
    """A text-to-image pipeline on the same weights, or None."""
    unet, vae = getattr(pipeline, "unet", None), getattr(pipeline, "vae", None)
    if unet and vae and unet.config.in_channels > vae.config.latent_channels:
        return None  # its other channels take a picture
    if re.search("Edit|Fill", type(pipeline).__name__):
        return None
    return _sibling(pipeline, "") if "strength" in parameters(pipeline) else pipeline


def as_editor(pipeline: Any) -> Any:
    """An inpainting or instruction-editing pipeline on the same weights, or None."""
    takes = parameters(pipeline)
    if "mask_image" in takes or ("image" in takes and "strength" not in takes):
        return pipeline
    return _sibling(pipeline, "Inpaint")


def follows_instructions(editor: Any) -> bool:
    return "mask_image" not in parameters(editor) or bool(re.search("Kontext|Edit", type(editor).__name__))


def own_side(pipeline: Any) -> int:
    """The side of the square that it draws by default, in pixels."""
    cells = getattr(pipeline, "default_sample_size", None)
    denoiser = getattr(pipeline, "unet", None) or getattr(pipeline, "transformer", None)
    cells = cells or (denoiser and denoiser.config.get("sample_size"))
    return cells * getattr(pipeline, "vae_scale_factor", 1) if isinstance(cells, int) else 1024


def parameters(pipeline: Any) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(pipeline.__call__).parameters


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:400] or type(error).__name__


def _sibling(pipeline: Any, task: str) -> Any:
    """By its name, since diffusers' AutoPipeline classes import every pipeline that there is."""
    import diffusers

    family = re.sub(r"(Img2Img|Inpaint)?Pipeline$", "", type(pipeline).__name__)
    kind = getattr(diffusers, f"{family}{task}Pipeline", None)
    try:
        # Left to itself, from_pipe casts the shared weights to float32.
        return kind and kind.from_pipe(pipeline, dtype=pipeline.dtype)
    except ValueError:  # it needs a part that this model lacks
        return None


def _download(name: str) -> Path:
    from diffusers import DiffusionPipeline

    # The cache comes first, so that a model that is here never causes a request.
    for offline in (True, False):
        try:
            return Path(DiffusionPipeline.download(name, local_files_only=offline, **SAFELY))
        except Exception as error:  # the hub's client raises many unrelated types
            cause = first_line(error.__cause__ if isinstance(error.__cause__, Exception) else error)
    raise InputError(
        f"{name}: not a folder, and the hub did not give it as a pipeline with safetensors ({cause}). "
        "For a model at a server, give its address too."
    )


def _fingerprint(folder: Path) -> str:
    """Of a folder's settings, and of its weights' sizes and times, which are too long to read."""
    weights = [
        (file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.glob("*/*.safetensors"))
    ]
    settings = digest_of(sorted(folder.glob("*/*config.json")))
    return hashlib.sha256(f"{settings} {weights}".encode()).hexdigest()[:16]
