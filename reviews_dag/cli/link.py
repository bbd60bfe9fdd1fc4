"""Commands that link items, explain links and check them against labels."""

from __future__ import annotations

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from reviews_dag.cli.options import market_option, workspace_option
from reviews_dag.errors import UserError
from reviews_dag.link.options import Method
from reviews_dag.link.steps import LABELS_FOLDER
from reviews_dag.progress import say

if TYPE_CHECKING:
    import pyarrow as pa

    from reviews_dag.link.labels import Label

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_size_option = click.option(
    "--size", type=click.IntRange(1), default=120, show_default=True, help="Pairs in the sample."
)


@click.command()
@click.argument("left", type=_EXISTING_FILE)
@click.argument("right", type=_EXISTING_FILE)
@click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default="default",
    help="The default model, or the paper's ensemble or rule.",
)
@click.option("--explain", is_flag=True, help="Print each link's evidence instead of CSV.")
@click.option("--sample", type=_NEW_FILE, help="Also write pairs to label to this new CSV file.")
@_size_option
@click.option(
    "--labels",
    type=_EXISTING_FILE,
    help="Pairs with left_id, right_id and label (1 or 0), which override the method.",
)
def link(
    left: Path,
    right: Path,
    method: Method,
    explain: bool,
    sample: Path | None,
    size: int,
    labels: Path | None,
) -> None:
    """Link two item files, and print left_id,right_id,score."""
    from reviews_dag.link.item_files import read_item_table
    from reviews_dag.link.labels import read_labels
    from reviews_dag.link.linker import Linkage
    from reviews_dag.link.records import prepare_records

    if sample:
        _refuse_overwrite(sample)
    given = read_labels(labels, ("left", "right")) if labels else []
    tables = {"left": read_item_table(left), "right": read_item_table(right)}
    linkage = Linkage({side: prepare_records(t) for side, t in tables.items()}, method, 0, given)
    _refuse_unknown(linkage.unknown_labels)
    links = linkage.links
    if explain:
        _print_evidence(links, list(linkage.evidence()))
    else:
        columns = ["left_id", "right_id", "score"]
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*(links[name].to_pylist() for name in columns), strict=True))
    say(f"{len(links):,} links between {len(tables['left']):,} and {len(tables['right']):,} items.")
    if given:
        say(_quality_text(linkage.candidates, given))
    if sample:
        _write_sample(linkage.candidates, tables, size, given, sample)
        say("Then pass it with --labels.")


@click.command("link-explain")
@click.argument("item")
@click.option("--portal", help="The item's portal, where two use the same id.")
@workspace_option
@market_option
def link_explain(item: str, portal: str | None, workspace: Path, market: str | None) -> None:
    """Show why an item was linked, or why not."""
    from reviews_dag.link.explanation import explain_pairs, pairs_of_item
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        snapshot.require("links")
        query = "FROM items WHERE item_id = $1 AND portal = coalesce($2, portal)"
        if not snapshot.db.execute(query, [item, portal]).fetchall():
            raise UserError(f"{portal or f'Market {snapshot.market}'} has no item {item!r}.")
        text = explain_pairs(*pairs_of_item(snapshot.db, item, portal))
    click.echo(text or "No item of another portal resembles it.")


@click.command("link-sample")
@click.argument("file", type=_NEW_FILE)
@_size_option
@workspace_option
@market_option
def link_sample(file: Path, size: int, workspace: Path, market: str | None) -> None:
    """Write pairs of items to a new CSV file, for you to label."""
    from reviews_dag.link.labels import saved_labels
    from reviews_dag.link.market import market_tables
    from reviews_dag.storage.snapshot import Snapshot

    _refuse_overwrite(file)
    with Snapshot(workspace, market) as snapshot:
        candidates = snapshot.table("link_candidates")
        if len(candidates) == 0:
            raise UserError(f"Market {snapshot.market} has no pairs of items to label.")
        labelled = saved_labels(snapshot.edits / LABELS_FOLDER)
        _write_sample(candidates, market_tables(snapshot.db), size, labelled, file)
    say("Then read it back with `reviews-dag link-labels`.")


@click.command("link-labels")
@click.argument("file", type=_EXISTING_FILE)
@workspace_option
@market_option
def link_labels(file: Path, workspace: Path, market: str | None) -> None:
    """Read labelled pairs, print precision and recall, and keep the labels for later runs."""
    from reviews_dag.link.clusters import refuse_contradictions
    from reviews_dag.link.labels import latest, read_labels, save_labels, saved_labels
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        candidates, folder = snapshot.table("link_candidates"), snapshot.edits / LABELS_FOLDER
        items = set(snapshot.db.sql("SELECT portal, item_id FROM items").fetchall())
        sides = snapshot.db.sql("SELECT DISTINCT left_portal, right_portal FROM link_candidates")
        portals = sides.fetchall()
    labels = read_labels(file, portals[0] if len(portals) == 1 else None)
    if not labels:
        raise UserError(f"No row of {file} has a label. Write 1 or 0 in its `label` column.")
    _refuse_unknown([label for label in labels if not label.pair <= items])
    combined = latest([*saved_labels(folder), *labels])
    refuse_contradictions(combined)
    saved = save_labels(labels, folder)
    click.echo(_quality_text(candidates, combined))
    say(f"Saved {len(labels):,} labels as {saved}. They override the links from the next run on.")


def _refuse_overwrite(file: Path) -> None:
    if file.exists():
        raise UserError(f"{file} exists and may hold your labels. Name a new file.")
    if not file.parent.is_dir():
        raise UserError(f"The folder {file.parent} does not exist.")


def _refuse_unknown(labels: list[Label]) -> None:
    if labels:
        raise UserError(
            f"{len(labels):,} labels name an unknown item, such as {labels[0]}. A spreadsheet may "
            "have turned ids into numbers: import their columns as text."
        )


def _print_evidence(links: pa.Table, evidence: list[pa.Table]) -> None:
    import pyarrow as pa

    from reviews_dag.link.explanation import explain_pairs

    pairs = links.append_column("verdict", pa.repeat("linked", len(links)))
    click.echo(explain_pairs(pairs, pa.concat_tables(evidence or [pa.table({})])))


def _write_sample(
    candidates: pa.Table, tables: dict[str, pa.Table], size: int, done: list[Label], file: Path
) -> None:
    from reviews_dag.link.item_tables import describe_items
    from reviews_dag.link.validation import draw_sample, with_descriptions
    from reviews_dag.spreadsheets import write_csv

    sample = draw_sample(candidates, size, seed=len(done), labelled=done)
    write_csv(with_descriptions(sample, describe_items(tables, sample)), file)
    say(f"Wrote {len(sample):,} pairs to {file}. Under `label`, put 1 for the same item, else 0.")


def _quality_text(candidates: pa.Table, labels: list[Label]) -> str:
    from reviews_dag.link.validation import estimate_quality

    quality = estimate_quality(candidates, labels)
    if not quality.estimates:
        return "No precision or recall: they need labels on linked pairs of an exported sample."
    lines = [f"{name:<10} {estimate}" for name, estimate in quality.estimates.items()]
    return "\n".join([f"Before overrides, by {quality.labelled_pairs:,} sampled pairs:", *lines])


COMMANDS = [link, link_explain, link_sample, link_labels]
