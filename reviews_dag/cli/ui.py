"""`ui`: Dagster's web server and daemon for one workspace."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click

from reviews_dag.cli.options import workspace_option
from reviews_dag.environment import CRON_VARIABLE, WORKSPACE_VARIABLE
from reviews_dag.errors import UserError
from reviews_dag.progress import say

_LOOPBACK = "127.0.0.1"
_MODULE = "reviews_dag.definitions"


@click.command()
@workspace_option
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option(
    "--cron",
    envvar=CRON_VARIABLE,
    help="When the nightly run starts, in UTC.  [default: 0 2 * * *]",
)
def ui(workspace: Path, port: int, cron: str | None) -> None:
    """Start Dagster's web UI, the nightly schedule and the sensor, on 127.0.0.1."""
    from reviews_dag.orchestration.dagster_home import prepare_dagster_home
    from reviews_dag.orchestration.page_server import serve_pages
    from reviews_dag.storage.workspace import Workspace

    opened = Workspace(workspace)
    markets = opened.recorded_markets()
    if not markets:
        raise UserError(f"{opened.root} has no market yet. Start with `reviews-dag demo` or `run`.")
    home = prepare_dagster_home(opened)
    settings = {"DAGSTER_HOME": str(home), WORKSPACE_VARIABLE: str(opened.root)}
    if cron:
        from reviews_dag.definitions import build_definitions

        # Refuses a mistyped schedule, with which Dagster would start and then never run anything.
        build_definitions(opened.root, cron)
        settings[CRON_VARIABLE] = cron
    command = [sys.executable, "-m", "dagster", "dev", "-m", _MODULE, "--log-level", "warning"]
    command += ["--host", _LOOPBACK, "--port", str(port)]
    # SIGINT too: a shell starts background jobs with it ignored, which Dagster would inherit.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with serve_pages(opened), subprocess.Popen(command, cwd=home, env=os.environ | settings) as dev:
        say(f"Dagster is starting at http://{_LOOPBACK}:{port}; Ctrl-C stops it.")
        try:
            while dev.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    dev.wait(3)
                if opened.recorded_markets() != markets and _reload_partitions(port):
                    markets = opened.recorded_markets()
        except KeyboardInterrupt:
            dev.send_signal(signal.SIGINT)
            dev.wait()
            return
    if dev.returncode:
        raise UserError("Dagster stopped; its messages above say why.")


def _reload_partitions(port: int) -> bool:
    from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

    try:
        DagsterGraphQLClient(_LOOPBACK, port).reload_repository_location(_MODULE)
    except DagsterGraphQLClientError:
        return False
    return True


COMMANDS = [ui]
