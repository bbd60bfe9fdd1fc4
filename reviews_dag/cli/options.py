"""Options that many commands share."""

from pathlib import Path

import click

from reviews_dag.environment import WORKSPACE_VARIABLE

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default="workspace",
    envvar=WORKSPACE_VARIABLE,
    show_default=True,
    help="The folder that holds the results.",
)
market_option = click.option("--market", help="The market, where the workspace has several.")
model_option = click.option(
    "--model", help="biases, cbmf, cbmf_biases, sulm or stack; the served one unless given."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
