"""Dagster's run history neither piles up nor holds up the queue."""

import sqlite3
from contextlib import closing

import dagster as dg
import pytest
from reviews_dag.assets import history

from reviews_dag.definitions import build_definitions
from reviews_dag.engine.session import open_session
from reviews_dag.storage.workspace import Workspace


@pytest.fixture
def workspace(cli, write_town, tmp_path):
    root = tmp_path / "workspace"
    cli("run", write_town(tmp_path / "town"), "--until", "link", "--workspace", root)
    return Workspace(root)


def instance_of(workspace):
    return dg.DagsterInstance.from_config(str(workspace.dagster_home))


def test_old_runs_go_unless_they_hold_an_assets_latest_materialization(cli, workspace, monkeypatch):
    monkeypatch.setattr(history, "RUNS_KEPT", 1)
    instance = instance_of(workspace)
    (linking,) = instance.get_run_ids()
    for _ in range(3):
        cli("run", "--until", "standardize", "--workspace", workspace.root)
    newest, oldest = instance.get_run_ids()
    assert oldest == linking
    for asset, run_id in (("links", linking), ("reviews", newest)):
        (latest,) = instance.fetch_materializations(dg.AssetKey(asset), limit=1).records
        assert latest.run_id == run_id
    files = workspace.dagster_home / "history" / "runs"
    assert {file.stem for file in files.iterdir()} == {"index", linking, newest}
    with closing(sqlite3.connect(files / "index.db")) as index:
        for table in ("event_logs", "asset_check_executions"):
            assert set(index.execute(f"SELECT run_id FROM {table}")) == {(linking,), (newest,)}


def test_a_killed_run_is_failed_but_not_a_live_one_or_another_projects(
    workspace, tmp_path, monkeypatch
):
    definitions = build_definitions(workspace.root)
    job = definitions.resolve_job_def("whole_market")

    def started_run(instance):
        tags = {"dagster/partition": "town"}
        run = instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED, tags=tags)
        instance.report_engine_event("Working.", run)
        return run

    def after_a_tick(instance, run):
        sensor = definitions.resolve_sensor_def("tidy_history")
        sensor.evaluate_tick(dg.build_sensor_context(instance=instance))
        return instance.get_run_by_id(run.run_id)

    ours = instance_of(workspace)
    run = started_run(ours)
    assert not after_a_tick(ours, run).is_finished, "it spoke just now"
    monkeypatch.setattr(history, "SECONDS_OF_SILENCE", 0)
    with open_session(workspace, "town"):
        assert not after_a_tick(ours, run).is_finished
    assert after_a_tick(ours, run).is_failure
    (tmp_path / "theirs").mkdir()
    theirs = dg.DagsterInstance.local_temp(str(tmp_path / "theirs"))
    assert not after_a_tick(theirs, started_run(theirs)).is_finished


def test_a_mistyped_schedule_is_refused_before_dagster_starts(cli, workspace):
    refusal = cli("ui", "--cron", "2am", "--workspace", workspace.root, ok=False)
    assert "'2am' is no cron schedule" in refusal.stderr
