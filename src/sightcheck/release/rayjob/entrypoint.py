"""What a RayJob runs: make a workspace from the store, run the stage's own script, store its outputs."""

import runpy
import shutil
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import write_text
from sightcheck.core.params import Params
from sightcheck.core.profiles import render
from sightcheck.core.progress import say
from sightcheck.core.tracking import redirect_curves
from sightcheck.release.rayjob.journal import JournalWriter
from sightcheck.release.rayjob.mirror import CheckpointMirror
from sightcheck.release.rayjob.order import Files, Order, Outcome, digest_of_code, list_files, short_hash
from sightcheck.release.rayjob.store import Attempt, open_store
from sightcheck.release.rayjob.transfer import fetch, send

SYNC_SECONDS = 1
OTHER_CODE = (
    "kubernetes.rayjob.image holds another version of sightcheck than the one that DVC hashed. "
    "Build the image from this version, under a new tag."
)


def main(store: str, job: str, id: str) -> int:
    attempt = Attempt(open_store(store), job, id)
    journal = JournalWriter(attempt.journal, sys.stderr)
    with (
        redirect_stdout(journal),
        redirect_stderr(journal),
        redirect_curves(journal.on_step),
        _repeating(journal.publish),
    ):
        try:
            outcome = Outcome(outputs=_carry_out(_read_order(attempt), attempt))
        except SightcheckError as error:
            outcome = Outcome(exit_status=error.exit_status, error=str(error))
        except Exception as error:
            traceback.print_exc()
            outcome = Outcome(exit_status=1, error=f"{type(error).__name__}: {error}")
    attempt.outcome.write(outcome.model_dump_json())
    return outcome.exit_status


def _read_order(attempt: Attempt) -> Order:
    if not (text := attempt.order.read()):
        raise InputError(f"{attempt.order.address} is not there, so the pods see another store.")
    try:
        order = Order.model_validate_json(text)
    except ValidationError:
        raise InputError(OTHER_CODE) from None
    if digest_of_code(order.code) != order.code_digest:
        raise InputError(OTHER_CODE)
    return order


def _carry_out(order: Order, attempt: Attempt) -> Files:
    with ExitStack() as stack:
        stack.enter_context(chdir(stack.enter_context(_empty_workspace(order.params))))
        fetch(attempt.store, {Path(name): digest for name, digest in order.inputs.items()})
        write_text(paths.PARAMS, render(_for_pods(order.params)))
        if folder := attempt.checkpoints.local:
            folder.mkdir(parents=True, exist_ok=True)
            paths.CHECKPOINTS.symlink_to(folder)
        else:
            mirror = CheckpointMirror(paths.CHECKPOINTS.absolute(), attempt.checkpoints)
            mirror.restore()
            stack.enter_context(_repeating(mirror.update))
        runpy.run_path(str(order.script), run_name="__main__")
        outputs = list_files(order.outputs)
        send(attempt.store, outputs)
        return outputs


def _empty_workspace(params: Params) -> TemporaryDirectory[str]:
    """On the volume if there is one, since every worker must see it."""
    settings, parent = params.kubernetes.rayjob, None
    if settings.volume:
        parent = Path(settings.mount, f".work-{short_hash(settings.store)}")
        shutil.rmtree(parent, ignore_errors=True)  # what a deleted job left
        parent.mkdir(exist_ok=True)
    return TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)


def _for_pods(params: Params) -> Params:
    """A relative train.vllm.folder starts at the volume, which the server has too."""
    tree = params.model_dump()
    tree["train"]["vllm"]["folder"] = str(Path(params.kubernetes.rayjob.mount, params.train.vllm.folder))
    return Params.model_validate(tree)


@contextmanager
def _repeating(work: Callable[[], None]) -> Iterator[None]:
    """Beside the block, and once more after it. A store that is away for a while does not stop training."""
    ended = threading.Event()

    def repeat() -> None:
        last, failing = False, False
        while not last:
            last = ended.wait(SYNC_SECONDS)
            try:
                work()
                failing = False
            except (SightcheckError, OSError) as error:
                if not failing:
                    say(f"{error}\nThe job goes on, and tries the store again.")
                failing = True

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except SightcheckError as failure:  # Ray puts a job's last lines into its status
        sys.exit(f"Error: {failure}")
