"""Run one stage's script: check the settings first, log to MLflow around it, and end with a plain message."""

import runpy
import sys
from pathlib import Path

from sightcheck.cli.collector import spare_the_collector
from sightcheck.cli.exits import plain_failures
from sightcheck.cli.pipeline.locks import as_the_only_stage


def run_stage(script: Path) -> None:
    # Imported here so that Ctrl-C during the imports is handled too.
    from sightcheck.cli.pipeline.remote import remote_stages, run_remotely
    from sightcheck.cli.pipeline.tracked import tracked
    from sightcheck.core import paths
    from sightcheck.core.errors import SightcheckError
    from sightcheck.core.params import Params

    params = Params.load()
    with tracked(script.stem, params):
        if script.stem in remote_stages(params):
            run_remotely(script, params)
        else:
            runpy.run_path(str(script), run_name="__main__")
        # DVC reads the settings after a stage, and would file these outputs under the new ones.
        if Params.load() != params:
            raise SightcheckError(f"{paths.PARAMS} changed while {script.stem} was running. Run it again.")


if __name__ == "__main__":
    spare_the_collector()
    with plain_failures(), as_the_only_stage():
        run_stage(Path(sys.argv[1]))
