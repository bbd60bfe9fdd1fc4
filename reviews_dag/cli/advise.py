"""`reviews-dag advise`."""

from pathlib import Path

import click

from reviews_dag.cli.options import json_option, market_option, model_option, workspace_option


@click.command()
@click.option("--item", required=True, help="The item's id on the primary portal, or its name.")
@click.option("--user", help="A guest for whom to say what to offer.")
@model_option
@json_option
@workspace_option
@market_option
def advise(
    item: str,
    user: str | None,
    model: str | None,
    as_json: bool,
    workspace: Path,
    market: str | None,
) -> None:
    """Tell a manager an item's strengths, what to fix first, and how it compares with its peers."""
    from reviews_dag.advice import published, wording
    from reviews_dag.progress import say
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        answer = published.advise(snapshot, item, user, model)
    click.echo(wording.as_json(answer) if as_json else wording.advice_text(answer))
    for note in answer.notes:
        say(note)


COMMANDS = [advise]
