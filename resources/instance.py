"""The workspace's Dagster instance, as the commands open it for runs in their own process."""

import dagster as dg
import yaml

from reviews_dag.orchestration.dagster_home import prepare_dagster_home
from reviews_dag.storage.locks import exclusive
from reviews_dag.storage.workspace import Workspace

from .event_log import OpenEventLog


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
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
