"""`sql`, `export` and `status`: get at a workspace's tables."""

import csv
import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviews_dag.cli.options import workspace_option
from reviews_dag.errors import UserError

if TYPE_CHECKING:
    import pyarrow as pa

_any_market_option = click.option("--market", help="Only this market; all of them by default.")
_ROWS_A_BATCH = 10_000


@click.command()
@click.argument("query")
@workspace_option
@_any_market_option
def sql(query: str, workspace: Path, market: str | None) -> None:
    """Run a read-only DuckDB query and print CSV; try "SHOW TABLES".

    Values are printed exactly. For a file to open in a spreadsheet, use `export`.
    """
    from reviews_dag.storage.query import read_only_query
    from reviews_dag.storage.workspace import Workspace

    with read_only_query(Workspace(workspace), query, market) as relation:
        rows = relation.to_arrow_reader(_ROWS_A_BATCH)
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(relation.columns)
        for batch in rows:
            columns = [map(_printed, column.to_pylist()) for column in batch.columns]
            writer.writerows(zip(*columns, strict=True))


def _printed(value: object) -> object:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat() + "Z"
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=_printed_in_json)
    return value


def _printed_in_json(value: object) -> str:
    return str(_printed(value))


@click.command()
@click.argument("table")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@workspace_option
@_any_market_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def export(table: str, file: Path, workspace: Path, market: str | None, force: bool) -> None:
    """Write a table to a .csv, .parquet or .xlsx FILE.

    Text that looks like a formula stays text: CSV puts an apostrophe before it.
    """
    from reviews_dag import spreadsheets
    from reviews_dag.sql import identifier
    from reviews_dag.storage.query import read_only_query
    from reviews_dag.storage.workspace import Workspace

    writers = {
        ".csv": spreadsheets.write_csv,
        ".parquet": _write_parquet,
        ".xlsx": spreadsheets.write_xlsx,
    }
    if file.suffix.lower() not in writers:
        raise UserError(f"{file.name} must end in .csv, .parquet or .xlsx.")
    if file.exists() and not force:
        raise UserError(f"{file} exists. Give another name, or --force to replace it.")
    with read_only_query(Workspace(workspace), f"FROM {identifier(table)}", market) as relation:
        if file.suffix.lower() == ".xlsx":
            spreadsheets.require_room_in_sheet(len(relation))
        writers[file.suffix.lower()](relation.to_arrow_reader(_ROWS_A_BATCH), file)


def _write_parquet(rows: "pa.RecordBatchReader", target: Path) -> None:
    import pyarrow.parquet as pq

    from reviews_dag.storage.atomic import atomic_path

    with atomic_path(target) as draft, pq.ParquetWriter(draft, rows.schema) as writer:
        for batch in rows:
            writer.write_batch(batch)


@click.command()
@workspace_option
@_any_market_option
def status(workspace: Path, market: str | None) -> None:
    """List each table and model with its rows, its date and whether it is current.

    If the workspace has been moved, this also points reviews.duckdb at the new place.
    """
    from tabulate import tabulate

    from reviews_dag.storage.database import repair_database
    from reviews_dag.storage.workspace import Workspace

    opened = Workspace(workspace)
    rows = []
    for folder in opened.choose_markets(market):
        manifest = folder.manifest()
        label = manifest.market + (" (synthetic)" if manifest.synthetic else "")
        states = dict.fromkeys(manifest.kept_steps(), "from older data")
        states |= dict.fromkeys(manifest.stale_steps(), "stale")
        for output, result in manifest.producers().items():
            built = f"{result.built_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
            state = states.get(result.step, "current")
            rows.append((label, result.stage, output, result.outputs[output].rows, built, state))
    click.echo(tabulate(rows, ("market", "stage", "output", "rows", "built", "state"), intfmt=","))
    repair_database(opened)


COMMANDS = [sql, export, status]
