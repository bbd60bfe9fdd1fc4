"""Dagster's home inside a workspace, so that run history stays with the results."""

from pathlib import Path

from reviews_dag.storage.atomic import write_text
from reviews_dag.storage.workspace import Workspace


def prepare_dagster_home(workspace: Workspace) -> Path:
    settings = workspace.dagster_home / "dagster.yaml"
    if not settings.exists():
        write_text(settings, Path(__file__).with_name("dagster.yaml").read_text(encoding="utf-8"))
    return workspace.dagster_home
