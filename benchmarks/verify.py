"""Time the `tokens` policy's verdicts and boxes against transformers' `generate`. See docs/performance.md."""

import argparse
import json
import math
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.sides import Record, ratios, run_side
from harness.workload import CLAIMS, add_shared_options, in_sets, photos, positive


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=positive, default=200)
    parser.add_argument("--per-photo", type=int, choices=range(1, len(CLAIMS) + 1), default=len(CLAIMS))
    parser.add_argument("--pictures", type=positive, default=1, help="a claim")
    parser.add_argument("--tokens", type=positive, help="make every answer run to exactly this length")
    add_shared_options(parser)
    return parser.parse_args()


def compare(options: argparse.Namespace, scratch: Path) -> Record:
    sets = 1 + math.ceil(options.claims / options.per_photo)
    taught_on, *asked = in_sets(photos(options.photos, sets * options.pictures), options.pictures)
    questions = [(asked[n // options.per_photo], CLAIMS[n % len(CLAIMS)]) for n in range(options.claims)]
    job = {"adapter": str(scratch / "adapter.safetensors"), "taught_on": taught_on, "questions": questions}
    job |= {"exact_tokens": options.tokens}
    run_side("taught_policy", job)
    ours = run_side("our_answers", job)
    job |= ours.pop("for_peer")
    our_answers = ours.pop("answers")
    work = {name: getattr(options, name) for name in ("claims", "per_photo", "pictures", "tokens")}
    if options.no_peer:
        return {"work": work, "sightcheck": ours}
    peer = run_side("generate_answers", job)
    pairs = list(zip(our_answers, peer.pop("answers"), strict=True))
    agreement = {
        "same_answers": sum(our_text == text for (our_text, _), (text, _) in pairs),
        "largest_log_odds_gap": round(max(abs(our_odds - odds) for (_, our_odds), (_, odds) in pairs), 5),
    }
    return {"work": work, "sightcheck": ours, "generate": peer} | agreement | ratios(peer, ours)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print(json.dumps(compare(read_options(), Path(folder))))
