"""Dagster's home inside a workspace, so that run history stays with the results."""

from importlib.resources import files
from pathlib import Path

from reviews_dag.storage.atomic import write_text
from reviews_dag.storage.workspace import Workspace


def prepare_dagster_home(workspace: Workspace) -> Path:
    settings = workspace.dagster_home / "dagster.yaml"
    if not settings.exists():
        write_text(settings, (files("reviews_dag") / "dagster.yaml").read_text(encoding="utf-8"))
    return workspace.dagster_home
