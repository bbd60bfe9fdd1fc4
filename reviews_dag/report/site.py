"""Puts the published reports where people open them."""

from reviews_dag.storage.workspace import Workspace


def publish_site(workspace: Workspace) -> None:
    """Called under the workspace's lock after each publication."""
    workspace.report.mkdir(exist_ok=True)
