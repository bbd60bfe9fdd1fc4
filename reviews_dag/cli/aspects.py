"""`aspects`: sentiments and mentions for each line of a text file."""

import sys
from collections import Counter
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import get_args

import click
from click.core import ParameterSource

from reviews_dag.aspects.options import ExtractorName
from reviews_dag.cli.options import workspace_option
from reviews_dag.domains import DOMAINS, Domain
from reviews_dag.errors import UserError
from reviews_dag.progress import say


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--domain",
    type=click.Choice(DOMAINS, case_sensitive=False),
    help="Picks the categories. Guessed from the first lines unless given.",
)
@click.option(
    "--extractor",
    type=click.Choice(get_args(ExtractorName), case_sensitive=False),
    help="The neural model unless given.",
)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that `finetune --out` wrote, to use instead of the shipped model.",
)
@workspace_option
@click.option("--market", help="Use this market's domain, aspect names and adapted models.")
def aspects(
    file: BufferedIOBase,
    domain: Domain | None,
    extractor: ExtractorName | None,
    model: Path | None,
    workspace: Path,
    market: str | None,
) -> None:
    """Find aspects, contexts and sentiments: one text a line in, one JSON object a line out.

    FILE is UTF-8 text, or - for stdin. It needs no workspace unless you name a market.
    """
    import orjson

    from reviews_dag.aspects.analysis import Analyst
    from reviews_dag.aspects.lines import read_line_blocks

    source = click.get_current_context().get_parameter_source("workspace")
    if model and extractor not in (None, "neural"):
        raise click.UsageError("--model goes with the neural extractor only.")
    if model and not any(model.iterdir()):
        raise UserError(f"{model} is empty: `finetune` keeps a model only if it wins.")
    analyst = Analyst(domain, "neural" if model else extractor, model)
    languages: Counter[str | None] = Counter()
    with ExitStack() as stack:
        if market or source == ParameterSource.COMMANDLINE:
            from reviews_dag.storage.snapshot import Snapshot

            analyst.follow(stack.enter_context(Snapshot(workspace, market)))
        for lines in read_line_blocks(file):
            records = analyst.analyse(lines)
            languages.update(record["language"] for record in records)
            sys.stdout.buffer.write(b"".join(orjson.dumps(record) + b"\n" for record in records))
            sys.stdout.buffer.flush()
    if foreign := languages.total() - languages["en"] - languages[None]:
        say(f"Not in English, so without sentiments: {foreign:,} of {languages.total():,} lines.")


COMMANDS = [aspects]
