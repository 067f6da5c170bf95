"""Time `sightcheck serve` under 8 clients against the same batch in-process. See docs/performance.md."""

import argparse
import base64
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import torch
import urllib3
from harness.sides import Record, ratios, run_side
from harness.workload import CLAIMS, add_shared_options, photos, positive

from sightcheck.core.progress import track
from sightcheck.core.samples import Question
from sightcheck.verifier.given import questions_about, with_sizes
from sightcheck.verifier.verifier import Verifier

CLIENTS, TAUGHT_ON, WARM_UP, ROUNDS = 8, 9, 4, 4
Request = list[Question]
Side = Callable[[list[Request]], list[Record]]  # a verdict for each claim


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=positive, default=24, help=f"in each of {ROUNDS} rounds")
    parser.add_argument("--model", type=Path, help="a saved verifier; by default a briefly taught head")
    add_shared_options(parser)
    return parser.parse_args()


def mixed_requests(unseen: list[str], count: int) -> list[Request]:
    """1 to 8 claims each. In every 4, one shows an earlier request's photo again and one shows two photos."""
    chance, fresh, requests = random.Random(0), iter(unseen), list[Request]()
    for number in range(count):
        if number % 4 == 3:
            shown = [chance.choice(requests)[0].pictures[0]]
        else:
            shown = [Path(next(fresh)) for _ in range(2 if number % 4 == 2 else 1)]
        requests.append(questions_about(shown, chance.sample(CLAIMS, chance.choice([1, 1, 2, 4, 8]))))
    return requests


def in_process(verifier: Verifier, requests: list[Request]) -> list[Record]:
    verdicts = iter(verifier.judge([question for request in requests for question in request]))
    each = [with_sizes([next(verdicts) for _ in request], request) for request in requests]
    return [verdict.as_json() for own in each for verdict in own]


def over_http(url: str, http: urllib3.PoolManager, requests: list[Request]) -> list[Record]:
    """Each client sends its next request when it has its answer. Half go as forms, and half as JSON."""

    def post(number: int, request: Request) -> list[Record]:
        files = [Path(str(picture)).read_bytes() for picture in request[0].pictures]
        claims = [question.claim for question in request]
        if number % 2:
            body = {"images": [base64.b64encode(file).decode() for file in files], "claims": claims}
            answer = http.request("POST", url, json=body)
        else:
            form: list = [("images", ("photo.jpg", file)) for file in files]
            answer = http.request("POST", url, fields=form + [("claims", claim) for claim in claims])
        if answer.status != 200:
            sys.exit(f"The service answered {answer.status}, so there is no result: {answer.data.decode()}")
        return answer.json()["verdicts"]

    with ThreadPoolExecutor(CLIENTS) as clients:
        return [verdict for own in clients.map(post, range(len(requests)), requests) for verdict in own]


@contextmanager
def service(model: Path) -> Iterator[tuple[Side, psutil.Process]]:
    """The real command. It inherits this process's environment, and so its number of threads."""
    command = [sys.executable, "-c", "from sightcheck.cli.main import main; main()", "serve", "--json"]
    command += ["--model", str(model), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"SIGHTCHECK_TOKEN": ""}
    ) as server:
        try:
            assert server.stdout
            if not (line := server.stdout.readline()):
                sys.exit("The service did not start, so there is no result.")
            url, http = f"{json.loads(line)['url']}/v1/verify", urllib3.PoolManager(maxsize=CLIENTS)
            yield partial(over_http, url, http), psutil.Process(server.pid)
        finally:
            server.terminate()


def compare(options: argparse.Namespace, scratch: Path) -> Record:
    count = WARM_UP + ROUNDS * options.requests
    pictures = photos(options.photos, TAUGHT_ON + count + 1)
    if not (model := options.model):
        run_side("taught_head", {"folder": str(model := scratch / "head"), "taught_on": pictures[:TAUGHT_ON]})
    requests = mixed_requests(pictures[TAUGHT_ON:], count)
    with service(model) as (served, server):
        sides = {"sightcheck": served}
        if not options.no_peer:
            sides["in_process"] = partial(in_process, Verifier.load(model))
        costs: Record = {name: Counter() for name in sides}
        answers: Record = {name: [] for name in sides}

        def clocks() -> Record:
            """The CPU time includes the clients'."""
            cpu = time.process_time() + sum(server.cpu_times()[:2])
            return {"seconds": time.perf_counter(), "cpu_seconds": cpu}

        for side in sides.values():
            side(requests[:WARM_UP])
        # The sides take turns to go first, so that a change in the machine's load falls on both.
        for turn, start in enumerate(track(range(WARM_UP, count, options.requests), "Rounds")):
            for name in sorted(sides, reverse=bool(turn % 2)):
                costs[name].subtract(clocks())
                answers[name] += sides[name](requests[start : start + options.requests])
                costs[name].update(clocks())
    ours = answers["sightcheck"]
    work = {"clients": CLIENTS, "requests": count - WARM_UP, "claims": len(ours)}
    work |= {"with_notice": sum("notice" in one for one in ours), "threads": torch.get_num_threads()}
    result = {"work": work} | {
        name: {k: round(v, 2) for k, v in cost.items()} for name, cost in costs.items()
    }
    if options.no_peer:
        return result
    pairs = zip(ours, answers["in_process"], strict=True)
    same = sum((one["ok"], one["boxes"]) == (other["ok"], other["boxes"]) for one, other in pairs)
    return result | {"same_answers": same} | ratios(costs["in_process"], costs["sightcheck"])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print(json.dumps(compare(read_options(), Path(folder))))
