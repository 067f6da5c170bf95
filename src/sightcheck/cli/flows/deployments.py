"""flows/prefect.yaml, which names the flows and their schedules for a work pool and for our own commands."""

import re
from pathlib import Path
from typing import Any

from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from pydantic import BaseModel, ValidationError

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.params import place_in, read_yaml
from sightcheck.core.reading.faults import first_fault

SCHEDULED_FLOW = "retrain"  # the one that --cron is for


class Listed(BaseModel):
    entrypoint: str
    parameters: dict[str, Any] = {}
    schedules: list[CronSchedule] = []
    concurrency_limit: ConcurrencyLimitConfig | None = None

    def deployment(self) -> RunnerDeployment:
        return RunnerDeployment.from_entrypoint(
            self.entrypoint,
            # Workspaces that share a server must not replace each other's deployments.
            name=re.sub(r"\W+", "-", Path.cwd().name),
            parameters=self.parameters,
            schedules=[DeploymentScheduleCreate(schedule=schedule) for schedule in self.schedules],
            concurrency_limit=self.concurrency_limit,
            paused=False,
        )


class _File(BaseModel):
    deployments: list[Listed]


def listed_flows(cron: str | None = None) -> dict[str, Listed]:
    """By the name of each flow's function."""
    tree = read_yaml(paths.DEPLOYMENTS)
    try:
        flows = {each.entrypoint.rpartition(":")[2]: each for each in _File.model_validate(tree).deployments}
    except ValidationError as error:
        place = place_in(paths.DEPLOYMENTS, tree, error.errors()[0]["loc"])
        raise InputError(f"{place}: {first_fault(error)}") from None
    for each in flows.values():
        if not Path(each.entrypoint.rpartition(":")[0]).is_file():
            raise InputError(f"{paths.DEPLOYMENTS}: the entrypoint {each.entrypoint} names no file.")
    if cron is not None:
        scheduled = find_flow(flows, SCHEDULED_FLOW)
        zone = next((schedule.timezone for schedule in scheduled.schedules), None)
        try:
            scheduled.schedules = [CronSchedule(cron=cron, timezone=zone)]
        except ValidationError:
            raise InputError(f"--cron {cron!r}: not a cron schedule, such as '0 3 * * *'.") from None
    return flows


def find_flow(flows: dict[str, Listed], name: str) -> Listed:
    if name not in flows:
        raise InputError(f"{paths.DEPLOYMENTS} has no flow {name}. Its flows are {', '.join(flows)}.")
    return flows[name]
