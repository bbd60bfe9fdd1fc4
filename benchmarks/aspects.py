"""Quality and speed of the shipped aspect model: `python -m benchmarks.aspects`."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from benchmarks.measure import Cost, data_folder, measure
from reviews_dag import pipeline
from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.english import extract_english
from reviews_dag.aspects.extraction import Extractor
from reviews_dag.aspects.neural.extractor import NeuralExtractor
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.training.public_sets import PUBLIC_SETS
from reviews_dag.aspects.training.scoring import score
from reviews_dag.storage.snapshot import Snapshot

BERT = "google-bert/bert-base-uncased"
_BERT_BATCH = 16
_REPORTED = {
    "semeval14_restaurants": ("terms", "terms_with_polarity", "categories"),
    "semeval14_laptops": ("terms", "terms_with_polarity"),
    "aste_14res": ("triplets",),
    "aste_14lap": ("triplets",),
    "spot_yelp": ("sentiment",),
    "spot_imdb": ("sentiment",),
    "oats_hotels": ("terms_with_polarity", "categories"),
    "oats_food": ("sentiment",),
    "dmaste_beauty": ("terms_with_polarity", "sentiment"),
    "dmaste_products": ("terms_with_polarity", "sentiment"),
    "movie_asqp": ("categories",),
}


@click.group()
def main() -> None:
    pass


@main.command()
@click.option(
    "--teacher", type=click.Path(path_type=Path), help="The teacher's folder, if rebuilt."
)
def quality(teacher: Path | None) -> None:
    """F1 on the test sets, from raw text."""
    extractors: dict[str, Extractor] = {
        "vocabulary": VocabularyExtractor(),
        "shipped": NeuralExtractor(),
    }
    if teacher:
        extractors["teacher"] = NeuralExtractor(adapted=teacher)
    print("set", "measure", *extractors, sep="\t")
    for name, measures in _REPORTED.items():
        sentences = PUBLIC_SETS[name].read(data_folder() / "labels", PUBLIC_SETS[name].test)
        scores = [score(extractor, sentences) for extractor in extractors.values()]
        for measure_name in measures:
            print(name, measure_name, *(f"{each[measure_name]:.1f}" for each in scores), sep="\t")


@main.command()
@click.option("--workspace", type=click.Path(path_type=Path), required=True)
@click.option("--reviews", default=5000, show_default=True)
@click.option("--baseline-reviews", default=50, show_default=True)
def speed(workspace: Path, reviews: int, baseline_reviews: int) -> None:
    """Tokens per CPU second, on restaurant reviews standardized into a workspace."""
    pipeline.run(data_folder() / "markets" / "restaurants", workspace, stages=["standardize"])
    with Snapshot(workspace, "restaurants") as market:
        query = (
            f"SELECT text FROM reviews WHERE text IS NOT NULL ORDER BY md5(text) LIMIT {reviews}"
        )
        texts = [" ".join(text.split()) for (text,) in market.db.sql(query).fetchall()]
    baseline = _bert_speed(texts[:baseline_reviews])
    print(f"two-stage BERT-base, fp32: {baseline:,.0f} tokens a CPU second")

    with measure() as library:
        extract_english(NeuralExtractor(), texts, "restaurants")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
        print(*texts, sep="\n", file=lines, flush=True)
        program = Path(sys.executable).with_name("reviews-dag")
        with measure() as command:
            arguments = [str(program), "aspects", lines.name, "--domain", "restaurants"]
            subprocess.run(arguments, stdout=subprocess.DEVNULL, check=True)
    costs = {
        "text to Arrow tables": library,
        "reviews-dag aspects": command,
        "aspects stage, to the stored tables": _stage_cost(texts),
    }
    tokens = _count_tokens(texts)
    print(f"{len(texts):,} reviews, {tokens:,} tokens")
    for name, cost in costs.items():
        rate = tokens / cost.cpu_seconds
        print(f"{name}: {rate:,.0f} tokens a CPU second, {rate / baseline:.0f}x ({cost})")


def _stage_cost(texts: list[str]) -> Cost:
    """Every step of the stage, with its checks and publication, on a market of these texts."""
    with tempfile.TemporaryDirectory() as scratch:
        dump, workspace = Path(scratch, "reviews.parquet"), Path(scratch, "workspace")
        rows = [{"item_id": n % 100, "rating": 4, "text": text} for n, text in enumerate(texts)]
        pq.write_table(pa.Table.from_pylist(rows), dump)
        pipeline.run(dump, workspace, stages=["standardize", "link", "integrate"])
        with measure() as cost:
            pipeline.run(dump, workspace, stages=["aspects"])
    return cost


def _count_tokens(texts: list[str]) -> int:
    encoded = AutoTokenizer.from_pretrained(BERT)(texts, add_special_tokens=False, verbose=False)
    return sum(map(len, encoded["input_ids"]))


def _bert_speed(texts: list[str]) -> float:
    """One pass a sentence to tag terms, and one a term for its polarity, in batches of like length.

    The heads are untrained, which does not change the time; the terms are the shipped model's.
    """
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    tagger = AutoModelForTokenClassification.from_pretrained(BERT, num_labels=3)
    classifier = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3)
    sentences = [text[start:end] for text in texts for start, end in split_sentences(text)]
    mentions = NeuralExtractor().extract(sentences, "restaurants").mentions
    terms = mentions.filter((pc.field("kind") == "aspect") & pc.field("term").is_valid())
    terms = terms.group_by(["text_index", "start", "term"]).aggregate([])
    pairs = [(sentences[row["text_index"]], row["term"]) for row in terms.to_pylist()]

    def run(model: torch.nn.Module, inputs: Sequence[str | tuple[str, str]]) -> None:
        encoded = tokenizer(list(inputs))
        rows = [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]
        rows.sort(key=lambda row: len(row["input_ids"]))
        for start in range(0, len(rows), _BERT_BATCH):
            model(**tokenizer.pad(rows[start : start + _BERT_BATCH], return_tensors="pt"))

    with torch.inference_mode():
        run(tagger, sentences[:2])
        run(classifier, pairs[:2])
        with measure() as cost:
            run(tagger, sentences)
            run(classifier, pairs)
    return _count_tokens(texts) / cost.cpu_seconds


if __name__ == "__main__":
    main()
