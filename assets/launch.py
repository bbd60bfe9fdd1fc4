"""Runs the job for some markets in this process, as the commands do."""

from collections.abc import Sequence

import dagster as dg
from dagster._core.events import RunFailureReason

from reviews_dag.catalog import all_steps
from reviews_dag.errors import wants_traceback
from reviews_dag.stages import Stage, stages_until


def run_markets(
    job: dg.JobDefinition, instance: dg.DagsterInstance, markets: Sequence[str], until: Stage
) -> dict[str, str]:
    """Run each market, whatever becomes of the others; gives the cause of each failure."""
    selection = [
        dg.AssetKey(output.name)
        for step in all_steps()
        if step.stage in stages_until(until)
        for output in step.outputs
    ]
    failures = {}
    for market in markets:
        result = job.execute_in_process(
            instance=instance,
            partition_key=market,
            asset_selection=None if until == "report" else selection,
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            raise_on_error=False,
        )
        if result.success:
            continue
        # Dagster takes Ctrl-C for this one run's failure, after which the next market would start.
        if _was_interrupted(result):
            raise KeyboardInterrupt
        failures[market] = _cause(result)
    return failures


def _was_interrupted(result: dg.ExecuteInProcessResult) -> bool:
    return any(
        event.job_failure_data.failure_reason == RunFailureReason.UNEXPECTED_TERMINATION
        for event in result.all_events
        if event.is_job_failure
    )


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
