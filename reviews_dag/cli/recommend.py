"""`reviews-dag recommend`."""

from pathlib import Path
from typing import Any

import click

from reviews_dag.cli.options import json_option, market_option, model_option, workspace_option


def _point(_: click.Context, __: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        latitude, longitude = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("give a latitude and a longitude, such as 41.88,-87.63") from None
    return latitude, longitude


@click.command()
@click.option("--user", required=True, help="The user's id on the primary portal.")
@click.option(
    "--count", type=click.IntRange(min=1), default=10, show_default=True, help="Items to list."
)
@click.option("--city", help="Only items in this city.")
@click.option("--category", help="Only items of this category.")
@click.option("--near", metavar="LAT,LON", callback=_point, help="Only items near this point.")
@click.option("--within-km", type=float, help="How near; 10 unless given.")
@click.option("--anywhere", is_flag=True, help="Do not keep to the user's own areas.")
@model_option
@json_option
@workspace_option
@market_option
def recommend(as_json: bool, workspace: Path, market: str | None, **question: Any) -> None:
    """List items for a user, with what to try and to avoid at each, and quotes."""
    from reviews_dag.advice import published, wording
    from reviews_dag.progress import say
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        answer = published.recommend(snapshot, **question)
    click.echo(wording.as_json(answer) if as_json else wording.recommendations_text(answer))
    for note in answer.notes:
        say(note)


COMMANDS = [recommend]
