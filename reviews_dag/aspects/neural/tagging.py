"""Runs a scorer over raw texts and lays its findings out as tables."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from reviews_dag.aspects.extraction import MENTION_SCHEMA, POLARITIES, SENTENCE_SCHEMA, Extraction
from reviews_dag.aspects.neural.decoding import NONE, Mentions, Spans, decode_aspects, probabilities
from reviews_dag.aspects.neural.scores import Floats, Scorer, Scores
from reviews_dag.aspects.neural.words import Indices, Words, split_words
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.domains import Domain

ContextFinder = Callable[[Words, Scores[Floats]], Mentions]

# Bounds the memory that scores take, however many texts come and however long they are.
_SENTENCES_AT_ONCE = 10_000
_POLARITY_NAMES = pa.array(POLARITIES)


def tag_texts(
    texts: Sequence[str], domain: Domain, scorer: Scorer, find_contexts: ContextFinder | None = None
) -> Extraction:
    sentence_tables, mention_tables = (
        [SENTENCE_SCHEMA.empty_table()],
        [MENTION_SCHEMA.empty_table()],
    )
    for batch in _sentence_batches(texts):
        sentences = [texts[text_index][start:end] for text_index, _, start, end in batch]
        places = np.array(batch, np.int64)
        words = split_words(sentences)
        scores = scorer.score(words, domain)
        sentence_tables.append(_sentence_table(places, scores.sentiment))
        found = [("aspect", mentions) for mentions in decode_aspects(words, scores)]
        if find_contexts:
            found.append(("context", find_contexts(words, scores)))
        mention_tables += [_mention_table(*pair, sentences, places, words) for pair in found]
    mentions = pa.concat_tables(mention_tables).sort_by(
        [(column, "ascending") for column in ("text_index", "sentence_index", "start")]
    )
    return Extraction(pa.concat_tables(sentence_tables), mentions)


def _sentence_batches(texts: Sequence[str]) -> Iterator[list[tuple[int, int, int, int]]]:
    """Each sentence's text index, its index in that text, its start and its end."""
    batch = []
    for text_index, text in enumerate(texts):
        for sentence_index, (start, end) in enumerate(split_sentences(text)):
            batch.append((text_index, sentence_index, start, end))
            if len(batch) == _SENTENCES_AT_ONCE:
                yield batch
                batch = []
    if batch:
        yield batch


def _sentence_table(places: Indices, sentiment: Floats) -> pa.Table:
    negative, _, positive = probabilities(sentiment).T
    names = _POLARITY_NAMES.take(sentiment.argmax(axis=1))
    return pa.table([*places.T, names, positive - negative], schema=SENTENCE_SCHEMA)


def _mention_table(
    kind: str, mentions: Mentions, sentences: list[str], places: Indices, words: Words
) -> pa.Table:
    text_index, sentence_index, origin, _ = places[mentions.sentence].T

    def quote(spans: Spans) -> tuple[pa.Array, pa.Array, pa.Array]:
        missing = spans.first == NONE
        starts, ends = words.starts[spans.first], words.ends[spans.last]
        rows = zip(mentions.sentence.tolist(), starts.tolist(), ends.tolist(), strict=True)
        quotes = np.array([sentences[row][start:end] for row, start, end in rows], object)
        return (
            pa.array(origin + starts, pa.int32(), mask=missing),
            pa.array(origin + ends, pa.int32(), mask=missing),
            pa.array(quotes, pa.string(), mask=missing),
        )

    start, end, term = quote(mentions.term)
    opinion_start, opinion_end, opinion = quote(mentions.opinion)
    columns = {
        "text_index": text_index,
        "sentence_index": sentence_index,
        "kind": pa.repeat(kind, len(origin)),
        "start": start,
        "end": end,
        "term": term,
        "category": pa.array(mentions.category, pa.string()),
        "polarity": _POLARITY_NAMES.take(mentions.polarity),
        "opinion": opinion,
        "opinion_start": opinion_start,
        "opinion_end": opinion_end,
    }
    return pa.table(columns, schema=MENTION_SCHEMA)
