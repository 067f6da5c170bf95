"""Time an RL step of the `tokens` policy against TRL's GRPOTrainer. See docs/performance.md."""

import argparse
import json
import math
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.sides import Record, peer_python, ratios, run_side
from harness.workload import CLAIMS, LORA_RANK, PICTURE_SIZE, add_shared_options, in_sets, photos, positive

PEER = ["trl==1.21.0", "peft==0.22.0"]
SHAPES = {
    "cpu": {"prompts": 2, "tokens": 32, "peer_micro_batch": 2},
    "cuda": {"prompts": 32, "tokens": 256, "peer_micro_batch": 4, "micro_batch_tokens": 8192},
}
LEARNING_RATE = 1e-6


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cached", action="store_true", help="take `ratio` on pictures seen before")
    parser.add_argument("--device", choices=SHAPES, default="cpu", help="cuda: a random Qwen3-VL of 2B size")
    parser.add_argument("--prompts", type=positive, help="a step; 2, or 32 with cuda")
    parser.add_argument("--rollouts", type=positive, default=5, help="a prompt")
    parser.add_argument("--tokens", type=positive, help="a rollout; 32, or 256 with cuda")
    parser.add_argument("--pictures", type=positive, default=1, help="a prompt")
    parser.add_argument("--steps", type=positive, default=2, help="timed steps")
    parser.add_argument("--warm-up", type=int, choices=(0, 1), default=1, help="untimed steps before them")
    parser.add_argument("--micro-batch-tokens", type=positive, help="in one of sightcheck's backward passes")
    parser.add_argument("--peer-micro-batch", type=positive, help="prompts in one of TRL's backward passes")
    add_shared_options(parser)
    parser.set_defaults(**SHAPES[parser.parse_args().device])
    options = parser.parse_args()
    if options.rollouts < 2:
        parser.error("a group needs at least 2 rollouts")
    return options


def make_job(options: argparse.Namespace, scratch: Path) -> Record:
    each = options.pictures
    count = (options.warm_up + options.steps) * options.prompts * each
    if options.device == "cuda":
        inputs = run_side("random_qwen", {"folder": str(scratch), "pictures": count})
        pictures, model = inputs["pictures"], {"name": inputs["model"], "dtype": "bfloat16"}
    else:
        pictures, model = photos(options.photos, count), {"dtype": "float32"}
    return {
        "model": model | {"device": options.device},
        "questions": list(zip(in_sets(pictures, each), cycle(CLAIMS))),
        "picture_size": PICTURE_SIZE,
        "rank": LORA_RANK,
        "learning_rate": LEARNING_RATE,
        "micro_batch": math.gcd(options.peer_micro_batch, options.prompts),
        "micro_batch_tokens": options.micro_batch_tokens,
    }


def compare(options: argparse.Namespace, scratch: Path) -> Record:
    names = ("prompts", "rollouts", "tokens", "pictures", "steps", "warm_up")
    shape = {name: getattr(options, name) for name in names}
    job = make_job(options, scratch) | shape
    ours = run_side("our_step", job)
    job |= {"questions": ours.pop("prompts"), "model": job["model"] | {"name": ours.pop("model")}}
    result = {"work": shape | {"device": options.device, "dtype": job["model"]["dtype"]}, "sightcheck": ours}
    if options.no_peer:
        return result
    # transformers' processor for Qwen does not load without torchvision.
    peer = run_side("trl_step", job, peer_python(PEER + ["torchvision"] * (options.device == "cuda")))
    both = {case: ratios(peer, ours[case]) for case in ("unseen", "cached")}
    return result | {"trl": peer} | both | both["cached" if options.cached else "unseen"]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print(json.dumps(compare(read_options(), Path(folder))))
