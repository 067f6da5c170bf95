"""One stage, in a process of its own: the flow logs what it prints, and can send it SIGTERM."""

import sys

from sightcheck.cli.exits import plain_failures
from sightcheck.cli.flows.children import end_with_parent
from sightcheck.cli.pipeline.relay import relaying_sigterm
from sightcheck.cli.pipeline.reproduce import dvc_repro

if __name__ == "__main__":
    with plain_failures(), relaying_sigterm():
        end_with_parent(int(sys.argv[2]))
        dvc_repro([sys.argv[1]], single=True)
