"""Applies an adapted sentence model to an extractor's sentences."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from reviews_dag.aspects.adaptation.milps import Sentence, SentenceModel
from reviews_dag.aspects.adaptation.scoring import classes_of
from reviews_dag.aspects.extraction import POLARITIES

_load = lru_cache(maxsize=1)(SentenceModel.load)


def rescore(sentences: pa.Table, texts: Sequence[str], model_folder: Path) -> pa.Table:
    """The table with the model's `sentiment` and `score` for each row's text."""
    if not texts:
        return sentences
    pairs = zip(texts, sentences["score"].to_pylist(), strict=True)
    # Rounded, since the last digits of a matrix product depend on the batch around a row.
    scores = _load(model_folder).scores([Sentence(*pair) for pair in pairs]).round(3)
    sentiments = [POLARITIES[sign + 1] for sign in classes_of(scores)]
    others = sentences.drop_columns(["sentiment", "score"])
    return others.append_column("sentiment", [sentiments]).append_column("score", [scores])
