"""Labelled sentences in one form, whatever file they came from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from itertools import product
from typing import NamedTuple

from reviews_dag.aspects.extraction import Polarity
from reviews_dag.domains import Domain

Span = tuple[int, int]

_NOT_IN_KEY = re.compile(r"[^a-z0-9]+")


class Label(NamedTuple):
    """One opinion or mention. With no term, it is about the sentence as a whole."""

    term: Span | None = None
    opinion: Span | None = None
    category: str | None = None
    polarity: Polarity | None = None


class Layer(Flag):
    """What was labelled exhaustively, so that the lack of a label is a label too."""

    NOTHING = 0
    TERMS = auto()
    OPINIONS = auto()
    IMPLICIT_OPINIONS = auto()
    CATEGORIES = auto()


@dataclass(frozen=True)
class LabelledSentence:
    text: str
    domain: Domain
    labels: tuple[Label, ...] = ()
    layers: Layer = Layer.NOTHING
    sentiment: Polarity | None = None
    # Whose guidelines the labels follow: sets disagree on what a term is and where it ends.
    convention: str = ""

    @property
    def is_labelled(self) -> bool:
        return bool(self.layers or self.labels or self.sentiment)

    @property
    def key(self) -> str:
        return sentence_key(self.text)


def sentence_key(text: str) -> str:
    """What two copies of a sentence share, however each was tokenized."""
    return _NOT_IN_KEY.sub("", text.lower())


def net_polarity(labels: Iterable[Label]) -> Polarity:
    polarities = [label.polarity for label in labels]
    balance = polarities.count("positive") - polarities.count("negative")
    return "positive" if balance > 0 else "negative" if balance < 0 else "neutral"


def occurrences(text: str, phrase: str) -> list[Span]:
    """Where a phrase stands as whole words, in any case and spacing."""
    pattern = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", phrase)))
    found = re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else []
    return [match.span() for match in found]


def nearest(spans: Iterable[Span], offset: int) -> Span | None:
    return min(spans, key=lambda span: abs(span[0] - offset), default=None)


def find_pair(text: str, term: str, opinion: str) -> tuple[Span | None, Span | None]:
    """The occurrences of a term and of its opinion that stand closest together."""
    terms, opinions = occurrences(text, term), occurrences(text, opinion)
    if terms and opinions:
        return min(product(terms, opinions), key=lambda pair: abs(pair[0][0] - pair[1][0]))
    return nearest(terms, 0), nearest(opinions, 0)


def cut_into(passage: LabelledSentence, parts: list[Span]) -> Iterator[LabelledSentence]:
    """The passage as several sentences, each with the spans that lie within it."""
    if len(parts) > 1:
        # What was said of the whole passage cannot be pinned on one of its sentences.
        placed = tuple(label for label in passage.labels if label.term or label.opinion)
        layers = passage.layers if placed == passage.labels else passage.layers & ~Layer.CATEGORIES
        passage = replace(passage, labels=placed, layers=layers, sentiment=None)
    for part in parts:
        labels = []
        for label in passage.labels:
            term, opinion = _within(label.term, part), _within(label.opinion, part)
            if term or opinion or not (label.term or label.opinion):
                labels.append(label._replace(term=term, opinion=opinion))
        yield replace(passage, text=passage.text[slice(*part)], labels=tuple(labels))


def _within(span: Span | None, part: Span) -> Span | None:
    if span is None or not part[0] <= span[0] < part[1]:
        return None
    return span[0] - part[0], min(span[1], part[1]) - part[0]
