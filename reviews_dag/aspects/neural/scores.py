"""What a tagging network says about a batch of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from reviews_dag.aspects.categories import ASPECT_CATEGORIES
from reviews_dag.aspects.neural.words import Words
from reviews_dag.domains import Domain

Floats = NDArray[np.float32]
Array = TypeVar("Array")

OUTSIDE, BEGIN, INSIDE = range(3)
PAIRING_WIDTH = 32
# Radians a word, for each pair of dimensions; the last few pairs barely turn.
_TURN_RATES = 1.2 * 0.62 ** np.arange(PAIRING_WIDTH // 2)
_PARTNERS = np.roll(np.arange(PAIRING_WIDTH), PAIRING_WIDTH // 2).tolist()


@dataclass(frozen=True)
class Scores(Generic[Array]):
    """Logits, as NumPy arrays or as tensors. Polarities are in the order of `POLARITIES`."""

    categories: tuple[str, ...]
    # For each word:
    term: Array  # OUTSIDE, BEGIN or INSIDE an aspect term.
    opinion: Array  # The same for an opinion term.
    polarity: Array
    as_target: Array  # An opinion is about a target if `as_target @ as_opinion` is positive.
    as_opinion: Array
    category: Array
    # For each sentence:
    sentiment: Array
    discussed: Array  # One logit a category.
    category_polarity: Array  # Three logits a category.


def word_output_widths(categories: Sequence[str]) -> list[int]:
    """How a network's outputs for a word divide among the fields of `Scores`."""
    return [3, 3, 3, PAIRING_WIDTH, PAIRING_WIDTH, len(categories)]


def sentence_output_widths(categories: Sequence[str]) -> list[int]:
    return [3, len(categories), 3 * len(categories)]


def pairing_turns(length: int) -> Floats:
    """For each place in a sentence, the factors that rotate a pairing vector by its angle.

    The product of two vectors so rotated can depend on how far apart their words are.
    """
    angles = np.arange(length)[:, None] * _TURN_RATES
    cosines, sines = np.cos(angles), np.sin(angles)
    return np.hstack([cosines, cosines, -sines, sines], dtype=np.float32)


def split_outputs(
    by_word: Array, by_sentence: Array, turns: Array, categories: Sequence[str]
) -> Scores[Array]:
    """`turns` has the row of `pairing_turns` for each word."""
    scores: Scores[Any] = Scores(
        tuple(categories),
        *_columns(by_word, word_output_widths(categories)),
        *_columns(by_sentence, sentence_output_widths(categories)),
    )
    straight, across = _columns(turns, [PAIRING_WIDTH, PAIRING_WIDTH])
    as_target, as_opinion = (
        vectors * straight + vectors[..., _PARTNERS] * across
        for vectors in (scores.as_target, scores.as_opinion)
    )
    return replace(scores, as_target=as_target, as_opinion=as_opinion)


def split_word_outputs(
    words: Words, by_word: Floats, by_sentence: Floats, categories: Sequence[str], domain: Domain
) -> Scores[Floats]:
    """The scores of a run of words, with only the domain's categories."""
    places = np.arange(len(words.ids)) - np.repeat(words.leads, words.lengths)
    turns = pairing_turns(words.lengths.max())[places]
    scores = split_outputs(by_word, by_sentence, turns, categories)
    columns = np.array([categories.index(category) for category in ASPECT_CATEGORIES[domain]])
    return replace(
        scores,
        categories=ASPECT_CATEGORIES[domain],
        category=scores.category[:, columns],
        discussed=scores.discussed[:, columns],
        category_polarity=scores.category_polarity[:, (3 * columns[:, None] + range(3)).ravel()],
    )


def _columns(outputs: Any, widths: list[int]) -> list[Any]:
    return [outputs[..., start:end] for start, end in pairwise(accumulate(widths, initial=0))]


class Scorer(Protocol):
    def score(self, words: Words, domain: Domain) -> Scores[Floats]: ...
