"""What the reviewers of one domain talk about, and in which words.

Phrases may hold choices, as in "we [walked|drove] over". A frame also holds the places of a
`{term}` and an `{opinion}`, and `{was}` and `{is}`, which agree with the term in number.
"""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass

_CHOICE = re.compile(r"\[([^\]]*)\]")


@dataclass(frozen=True)
class Topic:
    """An aspect or a context. Terms and opinions are lists with `|` between the entries."""

    name: str
    category: str
    terms: str
    praise: str
    blame: str
    frames: tuple[str, ...]
    user_controls: bool = False
    styles: tuple[str, ...] = ()  # the styles of item that have it; none named means all
    talk: float = 1.0  # how often it comes up, relative to the others


@dataclass(frozen=True)
class Phrasebook:
    """The styles (cuisines, kinds of laptop), topics and small talk of a domain."""

    styles: tuple[str, ...]
    aspects: tuple[Topic, ...]
    contexts: tuple[Topic, ...]
    openings: tuple[str, ...]
    asides: tuple[str, ...]
    verdicts: Mapping[int, tuple[str, ...]]
    titles: Mapping[int, str]


def expand(phrases: tuple[str, ...]) -> list[str]:
    """Every wording that the phrases' choices allow."""
    wordings: list[str] = []
    for phrase in phrases:
        options = [part.split("|") for part in _CHOICE.split(phrase)]
        wordings += map("".join, itertools.product(*options))
    return wordings


def is_plural(term: str) -> bool:
    """Enough grammar for the phrasebooks' own terms."""
    return term.endswith("s") and not term.endswith(("ss", "us", "is"))
