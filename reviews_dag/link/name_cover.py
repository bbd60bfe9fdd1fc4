"""How much of one name is found in another, word by word.

A word is found if the other name has it, perhaps spaced differently ("FP-P35CX", "FPP35CX"), and
partly found if it shares letter triples ("bowl", "bowling"). Rare words count for more.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Floats, Rows
from reviews_dag.link.tokens import FIRST_UNSPACED_LETTER, Letters, letters_of

Text = NDArray[np.uint32]

_WORD, _NUMBER, _CODE = 0, 1, 2
_CODE_PATTERN = r"^(?:.*\d.*[a-z].*\d.*|[a-z]+\d{2,}.*|[a-z]{3,}\d.*|\d{5,}.*|\d{3,}[a-z]{3,}.*)$"
_SHORTEST_CODE = 5
_MEASURES = 7


@dataclass(frozen=True)
class NameCover:
    """One direction of a comparison of names, for each pair."""

    total: Floats  # the summed rarity of the name's words
    in_name: Floats  # the part of it found in the other name
    in_item: Floats  # the part found in any text of the other item
    first_word: Floats
    best_code: Floats  # how well its best model code is found; NaN without one
    lost_numbers: Floats  # how many of its numbers the other name lacks
    rarest_lost: Floats  # the rarity of the rarest word that is not found


def name_covers(tables: TablePair, first: Rows, second: Rows) -> tuple[NameCover, NameCover]:
    """The first names looked up in the second, and the reverse."""
    words = tables.name_words
    is_code = pc.match_substring_regex(words.vocabulary, _CODE_PATTERN).to_numpy(False)
    is_number = pc.match_substring_regex(words.vocabulary, r"^v?\d").to_numpy(False)
    kinds = np.where(is_code, _CODE, np.where(is_number, _NUMBER, _WORD))
    vocabulary = (letters_of(words.vocabulary), kinds, tables.name_sets.rarity)
    texts = (words.starts, words.words, tables.name_letters, tables.context_letters)
    return (
        NameCover(*_cover(vocabulary, texts, first, second)),
        NameCover(*_cover(vocabulary, texts, second, first)),
    )


def codes_mentioned(tables: TablePair, codes: Letters, first: Rows, second: Rows) -> Floats:
    """1 where either item's code is part of the other's name or further text, else 0."""
    texts = (tables.name_letters, tables.context_letters)
    return np.maximum(
        _mentioned(codes, texts, first, second), _mentioned(codes, texts, second, first)
    )


@njit(cache=True)
def _mentioned(codes: Letters, texts: tuple[Letters, Letters], first: Rows, second: Rows) -> Floats:
    found = np.zeros(len(first))
    for pair in range(len(first)):
        code = _text(codes, first[pair])
        for text in texts:
            if len(code) >= _SHORTEST_CODE and _contains(_text(text, second[pair]), code):
                found[pair] = 1
    return found


@njit(cache=True, inline="always")
def _text(texts: Letters, row: int) -> Text:
    return texts.letters[texts.starts[row] : texts.starts[row + 1]]


@njit(cache=True)
def _contains(text: Text, word: Text) -> bool:
    for start in range(len(text) - len(word) + 1):
        if text[start] == word[0]:
            at = 1
            while at < len(word) and text[start + at] == word[at]:
                at += 1
            if at == len(word):
                return True
    return False


@njit(cache=True)
def _found_share(text: Text, word: Text) -> float:
    """The share of a word's letters that lie in triples which the text also has."""
    covered = reached = 0
    for start in range(len(word) - 2):
        for at in range(len(text) - 2):
            same_start = text[at] == word[start] and text[at + 1] == word[start + 1]
            if same_start and text[at + 2] == word[start + 2]:
                covered += start + 3 - max(reached, start)
                reached = start + 3
                break
    return covered / len(word)


@njit(cache=True, inline="always")
def _one_slip_apart(one: Text, other: Text) -> bool:
    """Whether one letter was changed, added or dropped, or two were swapped."""
    shorter, longer = min(len(one), len(other)), max(len(one), len(other))
    if longer - shorter > 1:
        return False
    head = tail = 0
    while head < shorter and one[head] == other[head]:
        head += 1
    while head + tail < shorter and one[len(one) - 1 - tail] == other[len(other) - 1 - tail]:
        tail += 1
    if shorter == longer == head + tail + 2:
        return bool(one[head] == other[head + 1] and one[head + 1] == other[head])
    return longer - head - tail <= 1


@njit(cache=True)
def _cover(
    vocabulary: tuple[Letters, Rows, Floats],
    texts: tuple[Rows, NDArray[np.int32], Letters, Letters],
    first: Rows,
    second: Rows,
) -> NDArray[np.float32]:
    spellings, kinds, rarity = vocabulary
    starts, words, names, contexts = texts
    measures = np.zeros((_MEASURES, len(first)), np.float32)
    for pair in range(len(first)):
        one, other = first[pair], second[pair]
        name, context = _text(names, other), _text(contexts, other)
        best_code = -1.0
        for at in range(starts[one], starts[one + 1]):
            word = words[at]
            found = 0.0
            for other_at in range(starts[other], starts[other + 1]):
                if words[other_at] == word:
                    found = 1.0
            anywhere = found
            if not found:
                letters = _text(spellings, word)
                is_long = len(letters) >= 3
                if (is_long or kinds[word] == _WORD) and _contains(name, letters):
                    found = 1.0 if is_long else 0.5
                elif kinds[word] != _NUMBER:
                    share = _found_share(name, letters)
                    found = 0.85 * share * share if share > 0.5 else 0.0
                    if kinds[word] == _WORD and len(letters) >= 4:
                        for other_at in range(starts[other], starts[other + 1]):
                            if _one_slip_apart(letters, _text(spellings, words[other_at])):
                                found = max(found, 1 - 1.2 / len(letters))
                anywhere = found
                is_telling = is_long or letters[0] >= FIRST_UNSPACED_LETTER
                if found < 1 and is_telling and _contains(context, letters):
                    anywhere = 1.0
            measures[0, pair] += rarity[word]
            measures[1, pair] += rarity[word] * found
            measures[2, pair] += rarity[word] * anywhere
            if at == starts[one]:
                measures[3, pair] = anywhere
            if kinds[word] == _CODE:
                best_code = max(best_code, anywhere)
            elif kinds[word] == _NUMBER:
                measures[5, pair] += found < 1
            measures[6, pair] = max(measures[6, pair], rarity[word] * (1 - anywhere))
        measures[4, pair] = best_code if best_code >= 0 else np.nan
    return measures
