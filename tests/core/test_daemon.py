"""`reviews-dag ui` with Dagster's real web server and daemon."""

import os
import subprocess
import urllib.error
import urllib.request

import dagster as dg
import pytest

from reviews_dag.environment import SENSOR_VARIABLE
from reviews_dag.orchestration.page_server import pages_address, serve_pages
from reviews_dag.storage.workspace import Workspace


def test_the_schedule_and_the_sensor_start_runs(
    cli, finished, program_path, free_port, add_week, eventually, query
):
    config = '[settings]\narrival_quiet_seconds = 2\n[markets.town]\npath = "."'
    (finished / "town" / "reviews.toml").write_text(config)
    cli("run", finished / "town", "--workspace", finished)
    count = "SELECT count(*) AS n FROM reviews"
    before = int(query(finished, count)[0]["n"])
    instance = dg.DagsterInstance.from_config(str(finished / "dagster"))
    # What a killed run leaves, in the queue's only place.
    instance.add_run(
        dg.DagsterRun(
            "whole_market", status=dg.DagsterRunStatus.STARTED, tags={"dagster/partition": "town"}
        )
    )

    def succeeded(**tags):
        tags = {f"dagster/{name}": value for name, value in tags.items()}
        runs = instance.get_runs(dg.RunsFilter(tags=tags | {"dagster/partition": "town"}))
        assert not any(run.is_failure for run in runs)
        return any(run.is_success for run in runs)

    command = [program_path, "ui", "--workspace", finished, "--port", str(free_port())]
    environment = os.environ | {SENSOR_VARIABLE: "2"}
    with subprocess.Popen([*command, "--cron", "* * * * *"], env=environment) as ui:
        try:
            add_week(finished / "town", reviews=20)
            eventually(lambda: succeeded(sensor_name="dump_arrived"))
            eventually(lambda: succeeded(schedule_name="nightly"))
        finally:
            ui.terminate()
    assert int(query(finished, count)[0]["n"]) == before + 20


def test_the_pages_are_served_and_the_data_is_not(finished):
    workspace = Workspace(finished)

    def fetch(path, **headers):
        request = urllib.request.Request(pages_address(workspace) + path, headers=headers)
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()

    with serve_pages(workspace):
        assert b"town" in fetch("/report/")
        docs = fetch("/data_docs/town/")
        assert b"reviews.key" in docs
        assert b"<script" not in docs
        for path, headers in [
            ("/markets/town/manifest.json", {}),
            ("/report/../workspace.json", {}),
            ("/report/", {"Host": "other.example"}),
        ]:
            with pytest.raises(urllib.error.HTTPError, match="404"):
                fetch(path, **headers)
