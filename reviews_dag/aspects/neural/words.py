"""Sentences as one flat run of words, the unit that every tagger labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Indices = NDArray[np.int64]

# Each sentence opens with this pseudo-word, where a network puts its verdict on the whole.
LEAD = "¶"
_WORD = re.compile(
    r"(\w[\w\u0300-\u036f]*|['’](?i:s|t|re|ve|ll|d|m)\b|\.+|!+|\?+|\S[\ufe0f\u200d]*)"
)


@dataclass(frozen=True)
class Words:
    """Word `n` is `distinct[ids[n]]`. Sentence `s` owns the words `bounds[s]:bounds[s + 1]`,
    the first of which is `LEAD`. `starts` and `ends` count characters within the sentence."""

    distinct: list[str]
    ids: Indices
    starts: Indices
    ends: Indices
    bounds: Indices

    @property
    def leads(self) -> Indices:
        return self.bounds[:-1]

    @property
    def lengths(self) -> Indices:
        return np.diff(self.bounds)

    def among(self, lower_case: frozenset[str]) -> NDArray[np.bool_]:
        """For each word, whether it is one of these in any case."""
        return np.array([word.lower() in lower_case for word in self.distinct])[self.ids]

    def sentence_of(self, positions: Indices) -> Indices:
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def equal_length_batches(self, size: int, order: Indices | None = None) -> Iterator[Indices]:
        """Word positions, a row a sentence and about `size` words a batch.

        With no padding there is no wasted work, and no way for neighbours to affect a result.
        """
        order = np.arange(len(self.leads)) if order is None else order
        lengths = self.lengths[order]
        leads = self.leads[order[np.argsort(lengths, kind="stable")]]
        distinct_lengths, counts = np.unique(lengths, return_counts=True)
        for length, count, end in zip(distinct_lengths, counts, np.cumsum(counts), strict=True):
            batches = min(count, -(-count * length // size))
            for batch in np.array_split(leads[end - count : end], batches):
                yield batch[:, None] + np.arange(length)


def split_words(sentences: Sequence[str]) -> Words:
    opening = f" {LEAD} "
    gaps_and_words = pa.array(
        _WORD.split("".join(opening + sentence for sentence in sentences)), pa.large_string()
    )
    offsets = np.cumsum(pc.utf8_length(gaps_and_words).to_numpy())
    starts, ends = offsets[:-1:2], offsets[1::2]
    encoded = gaps_and_words.take(np.arange(1, len(gaps_and_words), 2)).dictionary_encode()

    sizes = np.fromiter(map(len, sentences), np.int64, len(sentences)) + len(opening)
    limits = np.concatenate([[0], np.cumsum(sizes)])
    bounds = np.searchsorted(starts, limits)
    origins = np.repeat(limits[:-1] + len(opening), np.diff(bounds))
    ids = encoded.indices.to_numpy().astype(np.int64)
    return Words(encoded.dictionary.to_pylist(), ids, starts - origins, ends - origins, bounds)


def pad_pieces(pieces: Sequence[Sequence[int]], width: int, padding: int) -> Indices:
    """A row for each word, holding its first `width` sub-word ids."""
    filler = [padding] * width
    return np.array([[*ids, *filler][:width] for ids in pieces], np.int64).reshape(-1, width)
