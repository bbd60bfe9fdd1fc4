"""`label`, `adapt` and `finetune`: fit the extractor to the user's own reviews."""

from pathlib import Path

import click

from reviews_dag.cli.options import market_option, workspace_option
from reviews_dag.errors import UserError
from reviews_dag.progress import say

_LABEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--count", type=click.IntRange(1, 2000), default=150, show_default=True)
@workspace_option
@market_option
def label(count: int, workspace: Path, market: str | None) -> None:
    """Write a new file of the sentences most worth labelling, and print its path."""
    import pyarrow as pa

    from reviews_dag.aspects.adaptation.labels import read_sentence_labels, worth_labelling
    from reviews_dag.aspects.edit_files import SENTENCE_LABELS, sentence_label_files, unused_name
    from reviews_dag.spreadsheets import write_csv
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        snapshot.require("sentences")
        earlier = read_sentence_labels(sentence_label_files(snapshot.edits))
        sentences = worth_labelling(snapshot.db, count, earlier)
    if not sentences:
        raise UserError(
            f"The training reviews of {snapshot.market} have no sentence left to label."
        )
    file = unused_name(snapshot.edits / SENTENCE_LABELS / "sentences.csv")
    write_csv(pa.table({"sentiment": [""] * len(sentences), "sentence": sentences}), file)
    say(
        f"Put negative, neutral or positive beside these {len(sentences)} sentences, "
        "then call `reviews-dag adapt`."
    )
    click.echo(file)


@click.command()
@click.argument("labels", nargs=-1, type=_LABEL_FILE)
@workspace_option
@market_option
def adapt(labels: tuple[Path, ...], workspace: Path, market: str | None) -> None:
    """Adapt sentence sentiment to a market, from its stars and any labelled sentences.

    LABELS are further tables with the columns `sentence` and `sentiment`; the market keeps a copy.
    The adapted model is used only if it wins on held-out labels.
    """
    from reviews_dag.aspects.adaptation.labels import read_sentence_labels
    from reviews_dag.aspects.edit_files import SENTENCE_LABELS, add_copy, sentence_label_files
    from reviews_dag.storage.workspace import Workspace

    folder = Workspace(workspace).choose_market(market)
    read_sentence_labels([*sentence_label_files(folder.edits), *labels])
    (folder.edits / SENTENCE_LABELS).mkdir(parents=True, exist_ok=True)
    for file in labels:
        say(f"Kept as {add_copy(file, folder.edits / SENTENCE_LABELS)}")
    _run_and_tell(workspace, folder.name, "adapt_sentiment", "adapt_sentiment = false")


def _run_and_tell(root: Path, market: str, step: str, blocking_option: str) -> None:
    from reviews_dag.launch import materialize
    from reviews_dag.storage.workspace import Workspace

    workspace = Workspace(root)
    if failures := materialize(workspace, [market], "aspects"):
        raise UserError(failures[market])
    manifest = workspace.market(market).manifest()
    if not manifest.steps[step].notes:
        raise UserError(f"Nothing was trained, because reviews.toml has {blocking_option}.")
    click.echo("\n".join(manifest.steps[step].notes))
    if manifest.stale_steps():
        say("Bring the later stages up to date with `reviews-dag run`.")


COMMANDS = [label, adapt]
