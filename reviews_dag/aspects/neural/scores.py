"""What a tagging network says about a batch of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from reviews_dag.aspects.neural.words import Words
from reviews_dag.domains import Domain

Floats = NDArray[np.float32]
Array = TypeVar("Array")

OUTSIDE, BEGIN, INSIDE = range(3)
PAIRING_WIDTH = 32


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


def split_outputs(by_word: Array, by_sentence: Array, categories: Sequence[str]) -> Scores[Array]:
    return Scores(
        tuple(categories),
        *_columns(by_word, word_output_widths(categories)),
        *_columns(by_sentence, sentence_output_widths(categories)),
    )


def _columns(outputs: Any, widths: list[int]) -> list[Any]:
    return [outputs[..., start:end] for start, end in pairwise(accumulate(widths, initial=0))]


def keep_categories(scores: Scores[Floats], categories: Sequence[str]) -> Scores[Floats]:
    columns = np.array([scores.categories.index(category) for category in categories])
    return replace(
        scores,
        categories=tuple(categories),
        category=scores.category[:, columns],
        discussed=scores.discussed[:, columns],
        category_polarity=scores.category_polarity[:, (3 * columns[:, None] + range(3)).ravel()],
    )


class Scorer(Protocol):
    def score(self, words: Words, domain: Domain) -> Scores[Floats]: ...
