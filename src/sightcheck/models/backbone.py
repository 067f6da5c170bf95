"""A local vision-language model, loaded once a process."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError, safe_open

from sightcheck.core.errors import InputError
from sightcheck.core.installing import without_network
from sightcheck.core.pictures import Picture, open_picture
from sightcheck.core.sections.policy import ModelParams

_MODELS: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()
_TOKENIZERS: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()  # by model


@dataclass(frozen=True)
class ModelFiles:
    """A model on this machine, not yet loaded."""

    folder: Path
    version: str
    device: str
    dtype: torch.dtype
    pinned: ModelParams  # the settings that load these very weights again
    fingerprint: str  # changes with the weights and the number type

    def tensors(self, prefix: str) -> dict[str, torch.Tensor]:
        """Those whose names start so, by the rest of the name. They are read from disk as they are used."""
        found: dict[str, torch.Tensor] = {}
        for file in self.folder.glob("model*.safetensors"):
            try:
                with safe_open(file, "pt") as stored:
                    names = [name for name in stored.offset_keys() if name.startswith(prefix)]
                    found |= {name.removeprefix(prefix): stored.get_tensor(name) for name in names}
            except (OSError, SafetensorError) as error:
                raise InputError(f"{file}: missing or damaged ({error}).") from None
        if not found:
            raise InputError(f"{self.folder}: the model's weights lack {prefix.rstrip('.')}.")
        return found


@dataclass(frozen=True, eq=False)
class Backbone:
    model: Any  # frozen, and shared by all in the process that load the same weights
    tokenizer: Any
    pinned: ModelParams
    fingerprint: str


def square_pixels(picture: Picture, size: int) -> torch.Tensor:
    """The picture as SmolVLM's processor gives it unsplit: square, and from -1 to 1."""
    return torch.from_numpy(np.array(squeezed(picture, size))).permute(2, 0, 1) / 127.5 - 1


def squeezed(picture: Picture, size: int) -> Image.Image:
    return open_picture(picture).resize((size, size), Image.Resampling.LANCZOS)


@cache
def locate(params: ModelParams) -> ModelFiles:
    """Download the model if need be."""
    device, dtype = placement(params)  # first, so that a missing GPU costs no download
    folder = model_folder(params)
    if Path(params.name).is_dir():
        pinned = params.model_copy(update={"name": str(folder)})
        files = sorted(folder.glob("*.safetensors"))
        version = str([(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    else:
        version = folder.name
        pinned = params.model_copy(update={"revision": version})
    fingerprint = hashlib.sha256(f"{params.name} {version} {dtype} {device}".encode()).hexdigest()[:16]
    return ModelFiles(folder, version, device, dtype, pinned, fingerprint)


@cache
def load_backbone(params: ModelParams, sees: bool = True, speaks: bool = True) -> Backbone:
    """With `sees` false, a text-only model. With `speaks` false, only the vision tower has weights."""
    files = locate(params)
    key = (files.folder, files.version, files.dtype, files.device, sees, speaks)
    try:
        # Once a version, since a saved verifier's pinned settings name the same weights as the user's.
        if (model := _MODELS.get(key)) is None:
            model, tokenizer = _load(files.folder, files.dtype, files.device, sees, speaks)
            _MODELS[key], _TOKENIZERS[model] = model, tokenizer
        return Backbone(model, _TOKENIZERS[model], files.pinned, files.fingerprint)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        kind = "vision-language" if sees else "language"
        raise InputError(f"{params.name}: not a {kind} model that loads ({cause})") from None


def release_backbones() -> None:
    """Let go of the models that nothing else holds. Those in use stay shared."""
    load_backbone.cache_clear()
    locate.cache_clear()


def _load(folder: Path, dtype: torch.dtype, device: str, sees: bool, speaks: bool) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if device == "cuda":
        # cuDNN compiles its attention anew for each length, and lengths here seldom repeat.
        torch.backends.cuda.enable_cudnn_sdp(False)
    loader: Any = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    if not sees and transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder:
        loader = transformers.AutoModelForSeq2SeqLM
    with torch.random.fork_rng(devices=[]):  # so that what is drawn next is the same, loaded or shared
        model = loader.from_pretrained(folder, dtype=dtype, **({} if speaks else _mute(folder)))
    return model.to(device).eval().requires_grad_(False), transformers.AutoTokenizer.from_pretrained(folder)


def _mute(folder: Path) -> dict[str, Any]:
    """Loading options that leave the language model no layers and a vocabulary of one."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(folder)
    config.tie_word_embeddings = False
    config.text_config.update({"num_hidden_layers": 0, "vocab_size": 1, "pad_token_id": None})
    return {"config": config, "ignore_mismatched_sizes": True}


def model_folder(params: ModelParams) -> Path:
    if Path(params.name).is_dir():
        return Path(params.name).resolve()
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.txt", "*.jinja", "*.safetensors"]

    def fetch(offline: bool) -> Path:
        return Path(
            snapshot_download(
                params.name, revision=params.revision, allow_patterns=wanted, local_files_only=offline
            )
        )

    # The cache comes first, so that a model that is here never causes a request.
    try:
        if any((folder := fetch(offline=True)).glob("*.safetensors")):
            return folder
    except (OSError, ValueError):
        pass
    try:
        return fetch(offline=False)
    except Exception as error:  # the hub's client raises many unrelated types
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"{params.name}: not a folder, and the hub did not give it ({cause}). "
            "Check the name or path (in a pipeline, model.name) and your access to the hub, "
            f"or name a local copy. {without_network(params.name, params.revision, wanted)}"
        ) from None


def placement(params: ModelParams) -> tuple[str, torch.dtype]:
    """The device that a model runs on, and its number type there."""
    device = choose_device(params)
    return device, _dtype(params, device)


def choose_device(params: ModelParams) -> str:
    if params.device == "cuda" and not torch.cuda.is_available():
        raise InputError("model.device is cuda, but PyTorch finds no GPU. Use auto, or the cpu profile.")
    return "cuda" if params.device != "cpu" and torch.cuda.is_available() else "cpu"


def _dtype(params: ModelParams, device: str) -> torch.dtype:
    if params.dtype != "auto":
        return getattr(torch, params.dtype)  # type: ignore[no-any-return]
    # Without hardware support, bfloat16 is several times slower than float32.
    fast = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if fast else torch.float32
