"""Materializes markets in this process, recorded in the workspace's Dagster instance."""

from collections.abc import Sequence

import dagster as dg
import yaml

from reviews_dag.catalog import all_steps
from reviews_dag.definitions import build_definitions
from reviews_dag.errors import wants_traceback
from reviews_dag.orchestration.dagster_home import prepare_dagster_home
from reviews_dag.orchestration.event_log import OpenEventLog
from reviews_dag.stages import Stage, stages_until
from reviews_dag.storage.locks import exclusive
from reviews_dag.storage.workspace import Workspace


def materialize(workspace: Workspace, markets: Sequence[str], until: Stage) -> dict[str, str]:
    """Run each market, whatever becomes of the others; gives the cause of each failure."""
    job = build_definitions(workspace.root).resolve_job_def("whole_market")
    selection = [
        dg.AssetKey(output.name)
        for step in all_steps()
        if step.stage in stages_until(until)
        for output in step.outputs
    ]
    failures = {}
    with _instance(workspace) as instance:
        for market in markets:
            result = job.execute_in_process(
                instance=instance,
                partition_key=market,
                asset_selection=None if until == "report" else selection,
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
                raise_on_error=False,
            )
            if not result.success:
                failures[market] = _cause(result)
    return failures


def _instance(workspace: Workspace) -> dg.DagsterInstance:
    # Two first runs would both try to create Dagster's tables.
    with exclusive(workspace.dagster_home / "setup.lock"):
        home = prepare_dagster_home(workspace)
        chosen = yaml.safe_load((home / "dagster.yaml").read_bytes()) or {}
        if chosen.keys() & {"storage", "event_log_storage"}:
            return dg.DagsterInstance.from_config(str(home))
        event_log = {
            "module": OpenEventLog.__module__,
            "class": OpenEventLog.__name__,
            "config": {"base_dir": str(home / "history" / "runs")},
        }
        return dg.DagsterInstance.local_temp(str(home), overrides={"event_log_storage": event_log})


def _cause(result: dg.ExecuteInProcessResult) -> str:
    causes = []
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data:
            causes.append(str(failure.user_failure_data.description))
        elif failure.error:
            error = failure.error.cause or failure.error
            detail = error.to_string() if wants_traceback() else error.message
            causes.append(f"Step {event.step_key} failed: {detail.strip()}")
    return "\n".join(dict.fromkeys(causes)) or "The run was interrupted."
