"""`init`: drafts a reviews.toml for a folder of dumps."""

import os
from pathlib import Path

import click

from reviews_dag.errors import UserError
from reviews_dag.progress import say


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path, resolve_path=True))
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path, resolve_path=True),
    help="Where to write; reviews.toml beside the dumps unless given.",
)
def init(path: Path, output: Path | None) -> None:
    """Look at the dumps in PATH and write a reviews.toml for them.

    A Yelp dump gets a market each for restaurants, hotels and beauty. An existing file is never
    overwritten.
    """
    from reviews_dag.config import Market
    from reviews_dag.sources import CONFIG_FILE, load_markets
    from reviews_dag.standardize.draft_config import describe_files, draft_config
    from reviews_dag.standardize.survey import survey
    from reviews_dag.storage.atomic import write_text

    output = output or (path if path.is_dir() else path.parent) / CONFIG_FILE
    if output.exists():
        raise UserError(f"{output} exists already. Edit it, or name another file with --output.")
    name = load_markets(path)[0].name
    if not (files := survey(Market(name=name, path=str(path)))):
        raise UserError(f"{path} holds no files.")
    for line in describe_files(files):
        say(line)
    try:
        location = Path(os.path.relpath(path, output.parent)).as_posix()
        write_text(output, draft_config(name, location, files))
    except OSError as error:
        raise UserError(f"{output} cannot be written: {error.strerror}. Try --output.") from error
    say("Check the file, then pass it to `reviews-dag run`.")
    click.echo(output)


COMMANDS = [init]
