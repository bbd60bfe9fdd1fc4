"""The Dagster definitions: assets from the library's steps, a job, a schedule and sensors."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from reviews_dag.assets.automation import arrival_sensor, nightly_schedule, whole_market
from reviews_dag.assets.history import history_sensor, tidy
from reviews_dag.assets.launch import run_markets
from reviews_dag.assets.steps import step_assets
from reviews_dag.catalog import all_steps
from reviews_dag.environment import CRON_VARIABLE, SENSOR_VARIABLE, WORKSPACE_VARIABLE
from reviews_dag.resources.instance import open_instance
from reviews_dag.resources.runner import RunnerResource
from reviews_dag.stages import Stage
from reviews_dag.storage.workspace import Workspace

NIGHTLY = "0 2 * * *"
SENSOR_SECONDS = 30


def build_definitions(
    workspace: str | Path = "workspace", cron: str = NIGHTLY, sensor_seconds: int = SENSOR_SECONDS
) -> dg.Definitions:
    """Definitions for one workspace, partitioned by its markets. `cron` is in UTC.

    defs = dg.Definitions.merge(build_definitions("workspace"), my_definitions)
    """
    opened = Workspace(workspace)
    markets = market_partitions(workspace)
    with warnings.catch_warnings():
        # Checks by partition are a preview feature of Dagster.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        assets = [step_assets(step, markets) for step in all_steps()]
    return dg.Definitions(
        assets=assets,
        jobs=[whole_market],
        schedules=[nightly_schedule(opened, cron)],
        sensors=[arrival_sensor(opened, sensor_seconds), history_sensor(opened)],
        resources={"runner": RunnerResource(workspace=str(opened.root))},
        executor=dg.in_process_executor,
    )


def market_partitions(workspace: str | Path = "workspace") -> dg.StaticPartitionsDefinition:
    """The partitions to give an asset of your own that runs for each market."""
    return dg.StaticPartitionsDefinition(Workspace(workspace).recorded_markets())


def materialize(workspace: Workspace, markets: Sequence[str], until: Stage) -> dict[str, str]:
    """Run markets in this process, into the workspace's history; gives each failure's cause."""
    job = build_definitions(workspace.root).resolve_job_def("whole_market")
    with open_instance(workspace) as instance:
        failures: dict[str, str] = run_markets(job, instance, markets, until)
        # Not if all failed: the disk may be full, and their causes must not be lost to that.
        if len(failures) < len(markets):
            tidy(instance, workspace)
    return failures


@dg.definitions
def defs() -> dg.Definitions:
    """What Dagster's own tools load, configured by the environment."""
    return build_definitions(
        os.environ.get(WORKSPACE_VARIABLE, "workspace"),
        os.environ.get(CRON_VARIABLE, NIGHTLY),
        int(os.environ.get(SENSOR_VARIABLE, SENSOR_SECONDS)),
    )
