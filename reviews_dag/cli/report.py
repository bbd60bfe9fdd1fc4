"""The command that opens the report."""

from pathlib import Path

import click

from reviews_dag.cli.options import workspace_option
from reviews_dag.errors import UserError


@click.command()
@workspace_option
@click.option("--market", help="Open this market's page, and not the index of markets.")
@click.option("--no-open", is_flag=True, help="Only print where the page is.")
def report(workspace: Path, market: str | None, no_open: bool) -> None:
    """Open the report in a browser, and print where it is."""
    import webbrowser

    from reviews_dag.progress import say
    from reviews_dag.report.steps import PAGE_FILE
    from reviews_dag.storage.workspace import Workspace

    opened = Workspace(workspace)
    page = opened.report / (opened.choose_market(market).name if market else "") / PAGE_FILE
    if not page.exists():
        raise UserError(f"There is no report at {page} yet. Finish a run with `reviews-dag run`.")
    click.echo(page)
    if not no_open and not webbrowser.open(page.as_uri()):
        say("No browser was found; open that file in one.")


COMMANDS = [report]
