"""Both selections of rules in all eight cells, on the sentences and mentions of a market."""

from pathlib import Path

import click
import duckdb
import pyarrow.parquet as pq

from benchmarks.measure import measure
from reviews_dag.aspects.neural.extractor import NeuralExtractor
from reviews_dag.cli.options import market_option, workspace_option
from reviews_dag.hashing import fingerprint
from reviews_dag.language_tools.parser import load_parser
from reviews_dag.language_tools.wordnet import load_wordnet
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.studies.rules.blocks import Blocks, parse
from reviews_dag.studies.rules.reconstruct import reconstruct
from reviews_dag.studies.rules.sample import draw_sentences, marked_tokens


@click.command()
@workspace_option
@market_option
@click.option("--sentences", default=70_000)
@click.option("--cache", type=click.Path(path_type=Path), help="A folder to keep the parse in.")
@click.option("--retag", is_flag=True, help="Follow the shipped neural tagger, not `mentions`.")
def rules(
    workspace: Path, market: str | None, sentences: int, cache: Path | None, retag: bool
) -> None:
    """Needs a workspace that has been run up to the aspects stage."""
    with Snapshot(workspace, market) as snapshot:
        texts = draw_sentences(snapshot.db, sentences, seed=0)
        blocks = _parsed(texts, cache)
        if retag:
            _retag(snapshot.db, texts)
        targets = marked_tokens(snapshot.db, blocks.tokens)
    with measure() as cost:
        found = list(reconstruct(blocks, targets, seed=0))
    click.echo(f"Mining {len(texts):,} sentences, {len(blocks.tokens):,} tokens: {cost}")
    click.echo("target,setup,selection,fidelity,rules,argument_values")
    for one in sorted(found, key=lambda one: one.target):
        click.echo(
            f"{one.target},{one.setup},{one.selection},{100 * one.fidelity:.2f},{len(one.rules)},"
            f"{one.argument_values}"
        )


def _retag(db: duckdb.DuckDBPyConnection, texts: list[str]) -> None:
    [(domain,)] = db.sql("SELECT domain FROM profile").fetchall()
    db.register("tagged", NeuralExtractor().extract(texts, domain).mentions)
    offsets = ("start", '"end"', "opinion_start", "opinion_end")
    db.execute(f"""
        CREATE OR REPLACE VIEW mentions AS
        SELECT portal, review_id, drawn.sentence_index, kind,
            {", ".join(f"drawn.start + tagged.{name} AS {name}" for name in offsets)}
        FROM tagged JOIN drawn ON position = text_index
    """)


def _parsed(texts: list[str], cache: Path | None) -> Blocks:
    files = [cache / f"{fingerprint(texts)}-{part}.parquet" for part in Blocks._fields if cache]
    if files and all(file.exists() for file in files):
        return Blocks(*map(pq.read_table, files))
    with measure() as cost:
        blocks = parse(texts, load_parser(), load_wordnet())
    click.echo(f"Parsing: {cost}")
    for table, file in zip(blocks, files, strict=False):
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(table, file)
    return blocks
