"""Texts as weighted sets of words or letter triples, and the overlap of two such sets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from reviews_dag.link.records import Floats, Rows

FIRST_UNSPACED_LETTER = 0x2E80


class Letters(NamedTuple):
    """The code points of many texts, end to end."""

    starts: Rows
    letters: NDArray[np.uint32]


@dataclass(frozen=True)
class TokenSets:
    """For each row its distinct tokens, and for each token how rare it is."""

    starts: Rows
    tokens: NDArray[np.int32]
    rarity: Floats

    @classmethod
    def build(cls, starts: Rows, tokens: NDArray[np.int32], token_count: int) -> "TokenSets":
        """Collect the tokens `tokens[starts[row]:starts[row + 1]]` of each row."""
        starts, tokens, rows_with_token = _distinct(starts, tokens.astype(np.int32), token_count)
        # The constant keeps the words of a tiny table from all looking common.
        return cls(starts, tokens, np.log((len(starts) + 50) / np.maximum(rows_with_token, 1)))

    @property
    def sizes(self) -> Rows:
        """The number of tokens in each row."""
        return np.diff(self.starts)

    @property
    def rows(self) -> Rows:
        """The row of each entry of `tokens`."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def has(self, rows: Rows, tokens: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Whether each of these rows has the token beside it."""
        return _has(self.starts, self.tokens, rows, tokens)

    def overlap(self, first: Rows, second: Rows) -> tuple[Floats, Floats]:
        """TF-IDF cosine, and the share of the smaller set in the other. NaN if one is empty."""
        cosine, contained = _overlap(self.starts, self.tokens, self.rarity, first, second)
        return cosine, contained


@dataclass(frozen=True)
class Words:
    """Texts of plain words, as numbers into one vocabulary, in their order."""

    starts: Rows
    words: NDArray[np.int32]
    vocabulary: pa.Array

    @classmethod
    def split(cls, texts: pa.Array) -> "Words":
        """Split texts that `spelling.plain_words` made."""
        lists = pc.ascii_split_whitespace(pc.if_else(pc.equal(texts, ""), None, texts))
        encoded = lists.flatten().dictionary_encode()
        starts = np.concatenate([[0], np.cumsum(lists.value_lengths().fill_null(0).to_numpy())])
        return cls(starts, encoded.indices.to_numpy().copy(), encoded.dictionary)

    def sets(self) -> TokenSets:
        """The set of words of each text."""
        return TokenSets.build(self.starts, self.words, len(self.vocabulary))


def word_sets(texts: pa.Array) -> TokenSets:
    """The set of words of each plain text."""
    return Words.split(texts).sets()


def letters_of(texts: pa.Array) -> Letters:
    """The code points of plain texts, without the spaces."""
    texts = pc.replace_substring(texts, " ", "")
    starts = np.concatenate([[0], np.cumsum(pc.utf8_length(texts).to_numpy())]).astype(np.int64)
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "")[0].as_py()
    return Letters(starts, np.frombuffer(joined.encode("utf-32-le"), np.uint32))


def gram_sets(texts: Letters) -> TokenSets:
    """The set of letter triples of each text, or of pairs in scripts without spaces."""
    grams = _grams(texts.starts, texts.letters)
    encoded = pa.array(grams).dictionary_encode()
    return TokenSets.build(texts.starts, encoded.indices.to_numpy(), len(encoded.dictionary))


@njit(cache=True)
def _distinct(
    starts: Rows, tokens: NDArray[np.int32], token_count: int
) -> tuple[Rows, NDArray[np.int32], NDArray[np.int32]]:
    """Drop each row's repeated tokens in place, and count the rows of each token."""
    new_starts, holders = np.zeros(len(starts), np.int64), np.zeros(token_count, np.int32)
    last_holder, filled = np.full(token_count, -1, np.int32), 0
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            token = tokens[at]
            if last_holder[token] != row:
                last_holder[token], tokens[filled] = row, token
                holders[token] += 1
                filled += 1
        new_starts[row + 1] = filled
    return new_starts, tokens[:filled], holders


@njit(cache=True)
def _grams(starts: Rows, letters: NDArray[np.uint32]) -> Rows:
    grams = np.empty(len(letters), np.int64)
    for row in range(len(starts) - 1):
        before_last = last = 0
        for at in range(starts[row], starts[row + 1]):
            letter = int(letters[at])
            if letter >= FIRST_UNSPACED_LETTER:
                before_last = 0
            grams[at] = (before_last << 42) | (last << 21) | letter
            before_last, last = last, letter
    return grams


@njit(cache=True)
def _overlap(
    starts: Rows, tokens: NDArray[np.int32], rarity: Floats, first: Rows, second: Rows
) -> tuple[Floats, Floats]:
    cosine, contained = np.full(len(first), np.nan), np.full(len(first), np.nan)
    holder = np.full(len(rarity), -1, np.int32)
    marked, first_mass = -1, 0.0
    for pair in range(len(first)):
        if first[pair] != marked:
            marked, first_mass = first[pair], 0.0
            for at in range(starts[marked], starts[marked + 1]):
                holder[tokens[at]] = marked
                first_mass += rarity[tokens[at]] ** 2
        shared = second_mass = 0.0
        for at in range(starts[second[pair]], starts[second[pair] + 1]):
            mass = rarity[tokens[at]] ** 2
            second_mass += mass
            shared += mass * (holder[tokens[at]] == marked)
        if first_mass > 0 and second_mass > 0:
            cosine[pair] = min(1.0, shared / np.sqrt(first_mass * second_mass))
            contained[pair] = min(1.0, shared / min(first_mass, second_mass))
    return cosine, contained


@njit(cache=True)
def _has(
    starts: Rows, tokens: NDArray[np.int32], rows: Rows, wanted: NDArray[np.int32]
) -> NDArray[np.bool_]:
    found = np.zeros(len(rows), np.bool_)
    for pair in range(len(rows)):
        for at in range(starts[rows[pair]], starts[rows[pair] + 1]):
            found[pair] |= tokens[at] == wanted[pair]
    return found
