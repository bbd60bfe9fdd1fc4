"""The steps that adapt sentence sentiment and publish the `sentences` table."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from reviews_dag.aspects.adaptation.labels import is_held_out, read_sentence_labels
from reviews_dag.aspects.adaptation.scoring import classes_of, sentence_metrics
from reviews_dag.aspects.edit_files import sentence_label_files, wants_adaptation
from reviews_dag.aspects.extraction import POLARITIES
from reviews_dag.aspects.extractors import market_domain, market_extractor
from reviews_dag.aspects.passages import judge_passages
from reviews_dag.aspects.tables import (
    ADAPTATION_METRICS,
    SENTENCE_MODEL,
    SENTENCES,
)
from reviews_dag.build import Build
from reviews_dag.progress import track
from reviews_dag.sql import parquet_scan

FEWEST_HELD_OUT = 20

_VERDICT_FILE = "verdict.json"
_SENTENCES_PER_BATCH = 20_000


def is_adopted(model_folder: Path) -> bool:
    """Whether the folder holds a model that beat the extractor on held-out labels."""
    verdict = model_folder / _VERDICT_FILE
    return verdict.exists() and bool(json.loads(verdict.read_bytes())["adopted"])


def adapt_sentiment(build: Build) -> None:
    options = build.market.aspects
    if not wants_adaptation(options.adapt_sentiment, build.edits):
        return
    written = read_sentence_labels(sentence_label_files(build.edits))
    labels = {text: label for text, label in sorted(written.items()) if label is not None}
    from reviews_dag.aspects.adaptation.milps import Sentence, fit_milps
    from reviews_dag.aspects.adaptation.starred import starred_reviews

    found = market_extractor(build).extract(list(labels), market_domain(build))
    verdicts = dict(zip(labels, judge_passages(found.sentences, len(labels)), strict=True))
    held_out = [text for text in labels if is_held_out(text)]
    taught = [
        (Sentence(text, verdicts[text].score), label)
        for text, label in labels.items()
        if not is_held_out(text)
    ]
    star_weight = options.star_weight if taught else 1.0
    reviews = starred_reviews(build.db, build.market.seed)
    if not reviews:
        build.note("Sentence sentiment was not adapted: no training review has English text.")
        return
    model = fit_milps(reviews, taught, star_weight, build.market.seed)
    model.save(build.folder(SENTENCE_MODEL))
    if len(held_out) < FEWEST_HELD_OUT:
        build.note(
            f"The adapted sentence model is not used: {len(held_out)} labelled sentences are held "
            f"out, and judging it takes {FEWEST_HELD_OUT}. `reviews-dag label` picks more. "
            "Its scores are in sentences.adapted_score."
        )
        return

    truth = [labels[text] for text in held_out]
    scores = model.scores([Sentence(text, verdicts[text].score) for text in held_out])
    adapted = sentence_metrics(truth, classes_of(scores), scores)
    original = sentence_metrics(
        truth,
        [POLARITIES.index(verdicts[text].sentiment or "neutral") - 1 for text in held_out],
        [verdicts[text].score for text in held_out],
    )
    adopted = adapted["macro_f1"] > original["macro_f1"]
    (build.folder(SENTENCE_MODEL) / _VERDICT_FILE).write_text(json.dumps({"adopted": adopted}))
    rows: list[dict[str, object]] = [
        {"stage": "aspects", "model": name, "metric": f"sentence_{metric}", "value": value}
        for name, metrics in (("extractor", original), ("milps", adapted))
        for metric, value in metrics.items()
    ]
    build.write(ADAPTATION_METRICS, [row | {"sample_size": len(held_out)} for row in rows])
    build.note(
        f"On {len(held_out)} held-out sentences the adapted sentence model has a macro F1 of "
        f"{adapted['macro_f1']:.2f} and the extractor {original['macro_f1']:.2f}, so "
        f"{'the adapted model' if adopted else 'the extractor'} gives the sentence sentiments."
    )


def score_sentences(build: Build) -> None:
    folder = build.source(SENTENCE_MODEL.name)
    if not (folder / SENTENCE_MODEL.files[0]).exists():
        own = "SELECT *, score AS extractor_score, false AS learned_from_stars"
        build.write(SENTENCES, f"{own} FROM extracted_sentences")
        return
    # A connection runs one query at a time, so the scores wait in files until reading has ended.
    if files := list(_write_rescored(build, folder)):
        adopted = is_adopted(folder)
        winner = (
            ""
            if adopted
            else "REPLACE (extractor_sentiment AS sentiment, extractor_score AS score)"
        )
        build.write(
            SENTENCES,
            f"""
            SELECT * {winner}, score AS adapted_score, {adopted} AS learned_from_stars
            FROM {parquet_scan(files)}
            """,
        )


def _write_rescored(build: Build, model_folder: Path) -> Iterator[Path]:
    from reviews_dag.aspects.adaptation.rescoring import rescore

    batches = build.db.sql("""
        SELECT extracted_sentences.*, sentiment AS extractor_sentiment, score AS extractor_score,
            substring(text, start + 1, "end" - start) AS sentence
        FROM extracted_sentences JOIN reviews USING (portal, review_id)
    """).to_arrow_reader(_SENTENCES_PER_BATCH)
    for number, batch in enumerate(track(batches, "scoring sentences")):
        rows, texts = pa.table(batch).drop_columns("sentence"), batch["sentence"].to_pylist()
        file = build.scratch / f"{number}.parquet"
        pq.write_table(rescore(rows, texts, model_folder), file)
        yield file
