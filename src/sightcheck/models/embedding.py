"""Sentences as unit vectors, whose dot product says how alike they are in meaning."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sightcheck.core.files import atomic_file
from sightcheck.core.progress import track
from sightcheck.core.safe_text import encodable

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MOST_TOKENS, BATCH_SIZE = 256, 32  # it was trained on no longer texts
Vectors = NDArray[np.float32]

_known: LRUCache[str, Vectors] = LRUCache(1 << 16)
_lock = Lock()  # neither the cache nor the tokenizer may be used by two threads at once


def embed(texts: Sequence[str], kept_in: Path | None = None) -> Vectors:
    """One row a text. A process encodes each text once, and none that the file `kept_in` has from before."""
    stored = _recall(kept_in) if kept_in else {}
    keys = {text: _key(text) for text in texts} if kept_in else {}
    with _lock:
        found = {text: stored[key] for text, key in keys.items() if key in stored}
        found |= {text: _known[text] for text in texts if text in _known}
        missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))  # the least padding
        for start in track(range(0, len(missing), BATCH_SIZE), "Comparing descriptions"):
            batch = missing[start : start + BATCH_SIZE]
            found.update(zip(batch, _encode(batch), strict=True))
        _known.update(found)
    if kept_in and set(keys.values()) != stored.keys():
        with suppress(OSError), atomic_file(kept_in) as draft:  # without room, the next run only takes longer
            draft.write_bytes(save({key: found[text] for text, key in keys.items()}))
    return np.stack([found[text] for text in texts])


def _key(text: str) -> str:
    return hashlib.sha256(ascii((MODEL, MOST_TOKENS, text)).encode()).hexdigest()[:32]


def _recall(file: Path) -> dict[str, Vectors]:
    try:
        return load(file.read_bytes())
    except (OSError, SafetensorError):
        return {}


def _encode(texts: list[str]) -> Vectors:
    import torch

    tokenizer, model = _load()
    whole = [encodable(text) for text in texts]
    inputs = tokenizer(whole, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
    with torch.inference_mode():
        states = model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(dim=1)).numpy()


@cache
def _load() -> tuple[Any, Any]:
    import transformers

    from sightcheck.core.sections.policy import ModelParams
    from sightcheck.models.backbone import model_folder
    from sightcheck.models.vision import load_part

    folder = model_folder(ModelParams(name=MODEL))
    return load_part(transformers.AutoTokenizer, folder), load_part(transformers.AutoModel, folder)
