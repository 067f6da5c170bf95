"""How well a judge tells right explanations from wrong ones. See docs/training/tokens.md."""

import argparse
import json
import time
from itertools import chain, islice

import numpy as np
from harness.explained import right_and_wrong
from harness.sides import Record
from harness.workload import positive
from sklearn.metrics import roc_auc_score

from sightcheck.models.explanation_judge import open_judge


def measure(options: argparse.Namespace) -> Record:
    judge = open_judge(options.judge, options.base_url)
    cases = list(chain(*islice(right_and_wrong(seed=1), options.claims)))
    start = time.process_time()
    scores = np.array(judge.agreement(cases))
    seconds = time.process_time() - start
    is_right = np.arange(len(cases)) % 2 == 0
    right, wrong = scores[is_right], scores[~is_right]
    figures = {
        "accuracy": np.mean((scores >= 0.5) == is_right),
        "auc": roc_auc_score(is_right, scores),
        "right_ranked_first": np.mean(right > wrong),
        "mean_of_right": right.mean(),
        "mean_of_wrong": wrong.mean(),
        "cpu_seconds_each": seconds / len(cases),
    }
    return {"judge": options.judge} | {name: round(float(value), 3) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", help="a hub id, a folder, or the model's name at the endpoint")
    parser.add_argument("--base-url", help="of an OpenAI-compatible endpoint")
    parser.add_argument(
        "--claims", type=positive, default=36, help="each gets a right and a wrong explanation"
    )
    print(json.dumps(measure(parser.parse_args())))
