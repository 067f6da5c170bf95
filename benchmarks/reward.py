"""Time the reward for boxes against a judge model's reward for explanations. See docs/performance.md."""

import argparse
import json

from harness.sides import Record, ratios, run_side
from harness.workload import positive


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=positive, default=100_000, help="with boxes; at least 1,000")
    parser.add_argument("--judged", type=positive, default=50, help="answers with explanations")
    parser.add_argument("--judge", default="google/flan-t5-base", help="a hub id or a folder")
    options = parser.parse_args()
    if options.answers < 1000:
        parser.error("fewer than 1,000 answers are too quick to time")
    return options


def timed(side: str, answers: int, **job: str) -> tuple[Record, Record]:
    """The side's record, and its times for one answer."""
    cost = run_side(side, {"answers": answers, **job})
    each = {clock: cost[clock] / answers for clock in ("seconds", "cpu_seconds")}
    return {"answers": answers, **job, "ms_an_answer": round(1000 * each["seconds"], 4), **cost}, each


def compare(options: argparse.Namespace) -> Record:
    ours, our_each = timed("region_rewards", options.answers)
    peer, peer_each = timed("judged_rewards", options.judged, judge=options.judge)
    return {"sightcheck": ours, "judge": peer} | ratios(peer_each, our_each)


if __name__ == "__main__":
    print(json.dumps(compare(read_options())))
