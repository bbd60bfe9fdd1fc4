"""Keeps the workspace's run history short, and free of runs whose process is gone."""

import time
from pathlib import Path

import dagster as dg
import sqlalchemy
from dagster._core.storage.dagster_run import ACTIVE_RUN_STATUSES
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from reviews_dag.catalog import all_outputs
from reviews_dag.storage.locks import is_held
from reviews_dag.storage.workspace import MarketFolder, Workspace

RUNS_KEPT = 30
# A live run holds its market's lock for all but some seconds at either end.
SECONDS_OF_SILENCE = 300

_RUNS_OF_LATEST_MATERIALIZATIONS = sqlalchemy.text("""
    SELECT DISTINCT run_id FROM event_logs WHERE id IN (
        SELECT max(id) FROM event_logs WHERE dagster_event_type = 'ASSET_MATERIALIZATION'
        GROUP BY asset_key, "partition"
    )""")


def history_sensor(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=SECONDS_OF_SILENCE, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def tidy_history(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks killed runs as failed and deletes old runs, in the workspace's own Dagster home."""
        tidy(context.instance, workspace)
        return dg.SkipReason("This sensor starts no runs.")

    return tidy_history


def tidy(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Leaves alone the instance of another project that has merged our definitions."""
    if Path(instance.root_directory).resolve() != workspace.dagster_home.resolve():
        return
    for market in workspace.recorded_markets():
        runs = instance.get_runs(dg.RunsFilter(tags={"dagster/partition": market}))
        runs = [run for run in runs if _builds_our_assets(run)]
        for run in runs:
            if _was_killed(instance, run, workspace.market(market)):
                # It would otherwise hold the queue's only place for ever.
                instance.report_run_failed(run, "The run's process ended without a word.")
        _delete(instance, [run.run_id for run in runs[RUNS_KEPT:] if run.is_finished])


def _builds_our_assets(run: dg.DagsterRun) -> bool:
    ours = {dg.AssetKey(name) for name in all_outputs()}
    if run.asset_selection is None:
        return run.job_name == "whole_market"
    return not ours.isdisjoint(run.asset_selection)


def _was_killed(instance: dg.DagsterInstance, run: dg.DagsterRun, market: MarketFolder) -> bool:
    if run.status not in ACTIVE_RUN_STATUSES or is_held(market.run_lock):
        return False
    latest = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    return all(time.time() - event.timestamp > SECONDS_OF_SILENCE for event in latest)


def _delete(instance: dg.DagsterInstance, run_ids: list[str]) -> None:
    """Spares each run that holds an asset's latest materialization for a market.

    Dagster's own `delete_run` would leave the run's file and its check results behind.
    """
    log = instance.event_log_storage
    if not run_ids or not isinstance(log, SqliteEventLogStorage):
        return
    with log.index_connection() as index:
        spared = set(index.scalars(_RUNS_OF_LATEST_MATERIALIZATIONS))
    checks = AssetCheckExecutionsTable
    for run_id in set(run_ids) - spared:
        with log.index_connection() as index:
            log.delete_events_for_run(index, run_id)
            index.execute(checks.delete().where(checks.c.run_id == run_id))
        for ending in ("", "-wal", "-shm"):
            Path(log.path_for_shard(run_id) + ending).unlink(missing_ok=True)
        # Last, so that a deletion that was cut short is taken up again.
        instance.run_storage.delete_run(run_id)
