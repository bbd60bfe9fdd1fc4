"""`reviews-dag predict`."""

import csv
import sys
from pathlib import Path

import click

from reviews_dag.cli.options import market_option, model_option, workspace_option


@click.command()
@click.argument("pairs", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@model_option
@workspace_option
@market_option
def predict(pairs: Path, model: str | None, workspace: Path, market: str | None) -> None:
    """Predict stars and the chance of a like for the user_id,item_id rows of a CSV file."""
    from reviews_dag.advice.published import open_advisor
    from reviews_dag.progress import say
    from reviews_dag.standardize.user_table import read_user_table
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        advisor = open_advisor(snapshot)
        predicted = advisor.predict(read_user_table(pairs, ("user_id", "item_id")), model)
    index = advisor.recommender.index
    for kind, numbers, known in (
        ("user", advisor.user_numbers(predicted["user_id"]), index.user_ids),
        ("item", index.items(predicted["item_id"]), index.item_ids),
    ):
        if unknown := int((numbers == len(known)).sum()):
            say(f"Rows with an unknown {kind}, predicted as for a new one: {unknown:,}.")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(predicted.column_names)
    for batch in predicted.to_batches(65_536):
        rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        writer.writerows((*ids, f"{stars:.4f}", f"{chance:.4f}") for *ids, stars, chance in rows)


COMMANDS = [predict]
