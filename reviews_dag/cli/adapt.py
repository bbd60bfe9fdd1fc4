"""`label`, `adapt` and `finetune`: fit the extractor to the user's own reviews."""

from contextlib import ExitStack
from pathlib import Path

import click

from reviews_dag.aspects import edit_files
from reviews_dag.cli.options import market_option, workspace_option
from reviews_dag.domains import DOMAINS, Domain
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
    from reviews_dag.spreadsheets import write_csv
    from reviews_dag.storage.snapshot import Snapshot

    with Snapshot(workspace, market) as snapshot:
        snapshot.require("sentences")
        earlier = read_sentence_labels(edit_files.sentence_label_files(snapshot.edits))
        sentences = worth_labelling(snapshot.db, count, earlier)
    if not sentences:
        raise UserError(
            f"The training reviews of {snapshot.market} have no sentence left to label."
        )
    file = edit_files.unused_name(snapshot.edits / edit_files.SENTENCE_LABELS / "sentences.csv")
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
    from reviews_dag.storage.workspace import Workspace

    folder = Workspace(workspace).choose_market(market)
    read_sentence_labels([*edit_files.sentence_label_files(folder.edits), *labels])
    (folder.edits / edit_files.SENTENCE_LABELS).mkdir(parents=True, exist_ok=True)
    for file in labels:
        say(f"Kept as {edit_files.add_copy(file, folder.edits / edit_files.SENTENCE_LABELS)}")
    _run_and_tell(workspace, folder.name, "adapt_sentiment", "adapt_sentiment = false")


@click.command()
@click.argument("labels", nargs=-1, required=True, type=_LABEL_FILE)
@click.option(
    "--encoder", help=f"A Hugging Face name or folder.  [default: {edit_files.DEFAULT_ENCODER}]"
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write the model to this new folder, for `aspects --model`, and use no workspace.",
)
@click.option("--domain", type=click.Choice(DOMAINS), help="The labels' domain; goes with --out.")
@workspace_option
@market_option
def finetune(
    labels: tuple[Path, ...],
    encoder: str | None,
    out: Path | None,
    domain: Domain | None,
    workspace: Path,
    market: str | None,
) -> None:
    """Fine-tune an encoder on your aspect labels, on a GPU if there is one.

    LABELS are tables (text, term, polarity, ...), SemEval XML or ASTE files; the market keeps a
    copy. The result replaces the shipped model only if it wins on a held-out fifth of them.
    """
    from reviews_dag.storage.atomic import write_text
    from reviews_dag.storage.workspace import Workspace

    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).resolve())
    if out and domain:
        _finetune_into(out, labels, domain, encoder or edit_files.DEFAULT_ENCODER)
        return
    if out or domain:
        raise click.UsageError("--out and --domain go together.")
    folder = Workspace(workspace).choose_market(market)
    # Labels or an encoder that cannot be used must not stay behind and fail every later run.
    with ExitStack() as undo:
        kept = edit_files.aspect_label_files(folder.edits)
        for file in labels:
            copy = edit_files.add_copy(file, folder.edits / edit_files.ASPECT_LABELS)
            if copy not in kept:
                undo.callback(copy.unlink, missing_ok=True)
        if encoder:
            choice = folder.edits / edit_files.ENCODER_FILE
            undo.callback(write_text, choice, edit_files.chosen_encoder(folder.edits))
            write_text(choice, encoder)
        _run_and_tell(workspace, folder.name, "finetune_extractor", "another extractor")
        undo.pop_all()


def _finetune_into(out: Path, labels: tuple[Path, ...], domain: Domain, encoder: str) -> None:
    from reviews_dag.aspects.finetuning import describe_verdict, finetune_on_files

    if out.is_file() or any(out.glob("*")):
        raise UserError(f"{out} is in use. Name a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    click.echo(describe_verdict(finetune_on_files(labels, domain, encoder, out), encoder))


def _run_and_tell(root: Path, market: str, step: str, blocking_option: str) -> None:
    from reviews_dag.definitions import materialize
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


COMMANDS = [label, adapt, finetune]
