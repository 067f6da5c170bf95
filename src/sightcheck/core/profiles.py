"""The four profiles, which differ only in parameters, and params.yaml as written for each."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from sightcheck.core import paths
from sightcheck.core.files import write_text
from sightcheck.core.params import Params
from sightcheck.core.sections.section import Section

HEADER = "# Every setting. Edit it here, or with `sightcheck run --set train.steps=200`."
COMMENT_COLUMN = 32

STUDY_FROM_THE_BASE = {"warmups": {"base": 0}, "methods": ["verdict", "joint", "decoupled"]}

# What each profile changes in the defaults.
PROFILES: dict[str, dict[str, Any]] = {
    "smoke": {
        "policy": {"kind": "tokens", "picture_size": 128, "tokens": {"max_new_tokens": 24, "lora_rank": 8}},
        "build": {
            "scenes": 9,
            "pictures_per_photo": 1,
            "claims_per_picture": 8,
            "held_out_claims_per_picture": 4,
        },
        "warmup": {
            "steps": 12,
            "batch_size": 4,
            "checkpoints": 2,
            "validation_samples": 4,
        },
        "train": {"steps": 3, "batch_size": 4, "group_size": 4, "checkpoints": 3, "validation_samples": 4},
        "evaluate": {"max_samples": 8},
        "benchmarks": {"run": []},
        "study": {"seeds": 1, "warmups": {"weak": 12}, "snr_batches": 0},
    },
    "cpu": {},
    "gpu": {
        "model": {"name": "Qwen/Qwen3-VL-4B-Instruct", "device": "cuda"},
        "policy": {
            "kind": "tokens",
            "picture_size": 768,
            "tokens": {
                "max_new_tokens": 128,
                "micro_batch_tokens": 4096,
                "decode_batch": 16,
                "gradient_checkpointing": True,
            },
        },
        "build": {"scenes": 4000},
        "warmup": {"steps": 0},
        "study": STUDY_FROM_THE_BASE,
        "train": {
            "steps": 300,
            "batch_size": 32,
            "group_size": 5,
            "learning_rate": 2e-5,
            "validation_samples": 400,
        },
    },
    "cluster": {
        "flows": {"target": "kubernetes"},
        "model": {"name": "Qwen/Qwen3-VL-8B-Instruct", "device": "cuda"},
        "policy": {
            "kind": "tokens",
            "picture_size": 1024,
            "tokens": {
                "thinking": True,
                "max_new_tokens": 1024,
                "weights": "all",
                "train_vision": True,
                "micro_batch_tokens": 8192,
                "decode_batch": 24,
                "gradient_checkpointing": True,
            },
        },
        "build": {"scenes": 20000, "workers": 4},
        "evaluate": {"workers": 16},
        "warmup": {"steps": 0},
        "study": STUDY_FROM_THE_BASE,
        "train": {
            "steps": 80,
            "batch_size": 384,
            "updates": 2,
            "group_size": 5,
            "learning_rate": 1e-6,
            "workers": 16,
            "reward": {"iou_threshold": 0.6},
            "vllm": {"required": True, "requests": 384, "timeout": 1800},
        },
        "kubernetes": {"rayjob": {"enabled": True}},
    },
}


def load_profile(name: str) -> Params:
    return Params.model_validate(PROFILES[name])


def render(params: Section) -> str:
    """params.yaml, with each setting's description beside it."""
    return "\n".join([HEADER, *_lines(params, indent="")]) + "\n"


def _lines(section: Section, indent: str) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        follows_the_policy = name == "learning_rate" and name not in section.model_fields_set
        value = None if follows_the_policy else getattr(section, name)
        line = f"{indent}{name}:" if isinstance(value, Section) else f"{indent}{name}: {_as_yaml(value)}"
        if not indent:
            yield ""
        yield f"{line:<{COMMENT_COLUMN - 1}} # {field.description}" if field.description else line
        if isinstance(value, Section):
            yield from _lines(value, indent + "  ")


def _as_yaml(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}"  # YAML 1.1 parsers take 1e-05 for text
    plain = isinstance(value, str) and re.fullmatch(r"(?!(?i:true|false|null)$)[A-Za-z/][\w./-]*", value)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    write_text(paths.PARAMS, render(load_profile("cpu")))
