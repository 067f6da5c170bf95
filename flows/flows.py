"""The order of the steps, and what happens when one fails. prefect.yaml has the schedule and the retries."""

from prefect import flow

from sightcheck.cli.flows import data, git, release, scoring, stages
from sightcheck.cli.flows.run import Run, Summary, running
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import Version


@flow
def retrain(retries: int, retry_seconds: float) -> Summary:
    """Train on what is new, and ship the result if it is better."""
    with running(retries, retry_seconds) as run:
        update(run)
        run.task(release.gate)
        champion = run.task(release.waiting_champion)
        fault = go_live(run, champion) if champion else None
        # Whatever became of the model, so that nobody trains it again.
        run.task(git.commit_results)
        run.task(data.push_data)  # first, so that no commit names files that others cannot fetch
        run.task(git.push_commits)
        if fault:
            raise fault
    return run.summary


@flow
def evaluate(retries: int, retry_seconds: float) -> Summary:
    """Score the champion on today's test photos. Nothing is trained, promoted or committed."""
    with running(retries, retry_seconds) as run:
        champion = run.task(release.require_champion)
        update(run, last_stage="validate")
        run.task(scoring.score, champion)
    return run.summary


@flow
def deploy(retries: int, retry_seconds: float) -> Summary:
    """Put the champion live, and check it."""
    with running(retries, retry_seconds) as run:
        if fault := go_live(run, run.task(release.require_champion)):
            raise fault
    return run.summary


def update(run: Run, last_stage: str | None = None) -> None:
    run.task(data.note_sources)
    run.task(git.pull_commits)
    run.task(data.pull_data)
    for stage in run.task(stages.plan, last_stage):
        run.task(stages.reproduce, stage, name=stage)


def go_live(run: Run, version: Version) -> SightcheckError | None:
    """The fault, if there was one. The former champion is then back."""
    try:
        run.task(release.deploy, version)
        run.task(release.check, version, retry=False)  # it waits by itself
    except InputError as fault:  # such as a wrong token, which says nothing of the model
        return fault
    except SightcheckError as fault:
        if restored := run.task(release.roll_back, version, fault):
            try:
                run.task(release.deploy, restored, name="deploy the former")
                run.task(release.check, restored, name="check the former", retry=False)
            except SightcheckError as second:
                return SightcheckError(f"{fault}\n{second}")
        return fault
    run.task(release.accept, version)
    return None
