"""The sentiment of a whole text, from those of its sentences."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from reviews_dag.aspects.extraction import Polarity

_BALANCED_BELOW = 0.1


class Verdict(NamedTuple):
    """A text without sentences has no sentiment."""

    sentiment: Polarity | None
    score: float


def judge_passages(sentences: pa.Table, text_count: int) -> list[Verdict]:
    """Sentences that take a side decide; where they take both, their mean score does."""
    by_text = defaultdict(list)
    columns = (sentences[name].to_pylist() for name in ("text_index", "sentiment", "score"))
    for index, sentiment, score in zip(*columns, strict=True):
        by_text[index].append(Verdict(sentiment, score))
    return [_combine(by_text[index]) for index in range(text_count)]


def _combine(sentences: list[Verdict]) -> Verdict:
    if not sentences:
        return Verdict(None, 0.0)
    deciding = [verdict for verdict in sentences if verdict.sentiment != "neutral"] or sentences
    score = fmean(verdict.score for verdict in deciding)
    if len({verdict.sentiment for verdict in deciding}) == 1:
        return Verdict(deciding[0].sentiment, score)
    if abs(score) < _BALANCED_BELOW:
        return Verdict("neutral", score)
    return Verdict("positive" if score > 0 else "negative", score)
