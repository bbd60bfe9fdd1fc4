"""What the rule-based extractors find in a sentence, and how it becomes an `Extraction`."""

from collections.abc import Iterable, Sequence
from math import tanh
from typing import NamedTuple

import pyarrow as pa

from reviews_dag.aspects.extraction import MENTION_SCHEMA, SENTENCE_SCHEMA, Extraction, Polarity
from reviews_dag.aspects.vocabulary import Kind

_WEAKEST_SENTIMENT = 0.1


class Opinion(NamedTuple):
    """Character offsets into the sentence, and a score that already allows for negation."""

    start: int
    end: int
    score: float


class Mention(NamedTuple):
    """Character offsets into the sentence; None for an implicit aspect."""

    kind: Kind
    category: str
    start: int | None
    end: int | None
    opinion: Opinion | None


def polarity_of(score: float) -> Polarity:
    if abs(score) < _WEAKEST_SENTIMENT:
        return "neutral"
    return "positive" if score > 0 else "negative"


class ExtractionBuilder:
    """Collects sentences in the order of their texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._sentences: list[tuple[object, ...]] = []
        self._mentions: list[tuple[object, ...]] = []

    def add(
        self,
        text_index: int,
        sentence_index: int,
        span: tuple[int, int],
        opinions: Iterable[Opinion],
        mentions: Iterable[Mention],
    ) -> None:
        text, offset = self._texts[text_index], span[0]
        score = tanh(sum(opinion.score for opinion in opinions))
        self._sentences.append((text_index, sentence_index, *span, polarity_of(score), score))
        for kind, category, start, end, opinion in mentions:
            term: tuple[object, ...] = (None, None, None)
            if start is not None and end is not None:
                term = (offset + start, offset + end, text[offset + start : offset + end])
            verdict: tuple[object, ...] = ("neutral", None, None, None)
            if opinion:
                first, last = offset + opinion.start, offset + opinion.end
                verdict = (polarity_of(opinion.score), text[first:last], first, last)
            self._mentions.append((text_index, sentence_index, kind, *term, category, *verdict))

    def finish(self) -> Extraction:
        return Extraction(
            _table(self._sentences, SENTENCE_SCHEMA), _table(self._mentions, MENTION_SCHEMA)
        )


def _table(rows: list[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    if not rows:
        return schema.empty_table()
    return pa.table(list(zip(*rows, strict=True)), schema=schema)
