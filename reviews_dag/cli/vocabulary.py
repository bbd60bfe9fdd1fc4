"""`vocabulary` and `export-cornac`: a market's aspects, to read, edit or take elsewhere."""

import sys
from pathlib import Path

import click

from reviews_dag.cli.options import market_option, workspace_option
from reviews_dag.errors import UserError
from reviews_dag.progress import say


@click.group()
def vocabulary() -> None:
    """Show, edit or extend a market's aspects."""


@vocabulary.command()
@workspace_option
@market_option
def show(workspace: Path, market: str | None) -> None:
    """Print the vocabulary as CSV, most mentioned aspects first."""
    from reviews_dag.aspects.vocabulary_sheets import vocabulary_sheet
    from reviews_dag.spreadsheets import write_csv
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        snapshot.require("mentions")
        write_csv(vocabulary_sheet(snapshot.db), sys.stdout)


@vocabulary.command()
@workspace_option
@market_option
def edit(workspace: Path, market: str | None) -> None:
    """Print the path of your vocabulary file, first writing it if there is none.

    Change, add or rename rows there, or set `keep` to no, and run again.
    """
    from reviews_dag.aspects.edit_files import VOCABULARY_FILE, vocabulary_file
    from reviews_dag.aspects.vocabulary_sheets import vocabulary_sheet
    from reviews_dag.spreadsheets import write_csv
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        if (file := vocabulary_file(snapshot.edits)) is None:
            snapshot.require("mentions")
            file = snapshot.edits / VOCABULARY_FILE
            write_csv(vocabulary_sheet(snapshot.db), file)
    say("Edit this file and run again. To remove an aspect, set its `keep` to no.")
    click.echo(file)


@vocabulary.command()
@click.option("--count", type=click.IntRange(min=1), default=50, show_default=True)
@workspace_option
@market_option
def suggest(count: int, workspace: Path, market: str | None) -> None:
    """Print, as CSV, the commonest terms that belong to no aspect yet."""
    from reviews_dag.aspects.vocabulary_sheets import suggestion_sheet
    from reviews_dag.spreadsheets import write_csv
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        snapshot.require("vocabulary")
        write_csv(suggestion_sheet(snapshot.db, count), sys.stdout)


@click.command("export-cornac")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@workspace_option
@market_option
def export_cornac(folder: Path, workspace: Path, market: str | None) -> None:
    """Write rating.txt and sentiment.txt for Cornac's aspect-aware recommenders."""
    from reviews_dag.aspects import cornac
    from reviews_dag.storage.snapshot import Snapshot

    if taken := [name for name in cornac.FILE_NAMES if (folder / name).exists()]:
        raise UserError(f"{folder / taken[0]} exists. Remove it, or name another folder.")
    with Snapshot(workspace, market) as snapshot:
        snapshot.require("mentions")
        for file, lines in cornac.export_cornac(snapshot.db, folder).items():
            click.echo(f"{file}: {lines:,} lines")


COMMANDS = [vocabulary, export_cornac]
