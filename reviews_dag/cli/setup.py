"""`setup`: download the optional language tools."""

import click

from reviews_dag.errors import UserError
from reviews_dag.progress import say


@click.command()
@click.option("--strict", is_flag=True, help="Fail if a tool cannot be had.")
def setup(strict: bool) -> None:
    """Get spaCy's English parser and WordNet, once for all workspaces.

    A run works without them, and says what it left out.
    """
    from reviews_dag.language_tools.download import TOOLS, download

    missing = []
    for tool in TOOLS:
        try:
            if (path := tool.find()) is None:
                say(f"Downloading {tool.name}")
                path = download(tool)
            click.echo(f"{tool.name}: {path}")
        except UserError as error:
            missing.append(tool.name)
            say(f"Could not get {tool.name} ({error}). Runs go without {tool.needed_for}.")
    if missing and strict:
        raise UserError(f"Still missing: {' and '.join(missing)}.")


COMMANDS = [setup]
