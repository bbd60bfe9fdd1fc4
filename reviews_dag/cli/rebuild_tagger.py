"""`rebuild-tagger`: trains the teachers and distils the shipped aspect model."""

from collections.abc import Iterator
from pathlib import Path

import click

from reviews_dag.aspects.training.recipes import RECIPES
from reviews_dag.cli.options import workspace_option
from reviews_dag.domains import Domain

_MOST_REVIEWS_PER_MARKET = 70_000


@click.command("rebuild-tagger")
@click.argument("labels", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@workspace_option
@click.option(
    "--recipe",
    type=click.Choice(list(RECIPES), case_sensitive=False),
    default="cpu",
    show_default=True,
    help="cpu gave the shipped model, in some hours; gpu trains longer, on far more text.",
)
@click.option(
    "--scale",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Multiplies the amount of training.",
)
def rebuild_tagger(labels: Path, folder: Path, workspace: Path, recipe: str, scale: float) -> None:
    """Rebuild the shipped aspect model from the public label sets in LABELS.

    The student learns from the text of the workspace's reviews, never from their stars. Each step
    leaves its result in FOLDER and is skipped when you call again. Prints the folder of the new
    weights, which replace those in reviews_dag/aspects/neural/weights.
    """
    from reviews_dag.aspects.training.rebuild import Rebuild

    rebuild = Rebuild(labels, folder, RECIPES[recipe].scaled(scale))
    click.echo(rebuild.run(lambda: review_texts(workspace)))


def review_texts(root: Path) -> Iterator[tuple[Domain, str]]:
    from reviews_dag.aspects.language import ENGLISH, detect_language
    from reviews_dag.storage.snapshot import Snapshot
    from reviews_dag.storage.workspace import Workspace

    for market in Workspace(root).choose_markets(None):
        with Snapshot(root, market.name) as snapshot:
            snapshot.require("profile", "reviews")
            rows = snapshot.db.sql(f"""
                SELECT domain, text FROM reviews, profile WHERE text IS NOT NULL AND split = 'train'
                ORDER BY md5(text) LIMIT {_MOST_REVIEWS_PER_MARKET}
            """).fetchall()
        yield from (row for row in rows if detect_language(row[1]) == ENGLISH)


COMMANDS = [rebuild_tagger]
