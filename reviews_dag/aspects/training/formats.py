"""The two formats that most aspect labels come in: SemEval XML and ASTE triplets."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from reviews_dag.aspects.extraction import POLARITIES, Polarity
from reviews_dag.aspects.training.labels import (
    Label,
    LabelledSentence,
    Layer,
    Span,
    nearest,
    occurrences,
)
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError

_POLARITY_SPELLINGS: dict[str, Polarity | None] = {
    "": None,
    "conflict": None,
    "mixed": None,
    **{name: name for name in POLARITIES},
    **{name[:3]: name for name in POLARITIES},
    **dict(zip(("-", "0", "+"), POLARITIES, strict=True)),
    **dict(zip(("-1", "0", "1"), POLARITIES, strict=True)),
}


def parse_polarity(spelling: str) -> Polarity | None:
    """`None` for a blank, and for a term that is both praised and faulted."""
    try:
        return _POLARITY_SPELLINGS[spelling.strip().lower()]
    except KeyError:
        raise UserError(f"{spelling!r} is no polarity: use negative, neutral or positive") from None


def read_semeval(file: IO[bytes], domain: Domain) -> list[list[LabelledSentence]]:
    """The sentences of each review, from the XML of SemEval 2014, 2015 or 2016, MAMS or OATS."""
    try:
        root = ElementTree.fromstring(file.read())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"not valid XML: {error}") from None
    attributes = {name for element in root.iter() for name in element.attrib}
    layers = Layer.NOTHING
    if attributes & {"term", "target"}:
        layers |= Layer.TERMS
    if "category" in attributes:
        layers |= Layer.CATEGORIES
    if "opinion_phrase" in attributes:
        layers |= Layer.OPINIONS | Layer.IMPLICIT_OPINIONS
    return [
        [
            LabelledSentence(text, domain)
            if sentence.get("OutOfScope") == "TRUE"
            else LabelledSentence(text, domain, tuple(_semeval_labels(sentence, text)), layers)
            for sentence in review.iter("sentence")
            if (text := sentence.findtext("text", "")).strip()
        ]
        for review in root.findall("Review") or [root]
    ]


def _semeval_labels(sentence: Element, text: str) -> Iterator[Label]:
    for element in sentence.iter():
        if element.tag in ("aspectTerm", "aspectCategory", "Opinion"):
            term = element.get("term") or element.get("target")
            span = _locate(text, term, element.get("from") or element.get("target_from"))
            # A few terms of OATS, the one set with opinion phrases, are garbled beyond repair.
            if term and term != "NULL" and not span and "opinion_phrase" not in element.attrib:
                raise UserError(f"{term!r} does not occur in its sentence, {text[:80]!r}")
            yield Label(
                span,
                _locate(text, element.get("opinion_phrase"), element.get("opinion_phrase_from")),
                element.get("category"),
                parse_polarity(element.get("polarity", "")),
            )


def _locate(text: str, phrase: str | None, offset: str | None) -> Span | None:
    """The phrase is trusted over its offsets, which some sets shift or count inclusively."""
    if not phrase or phrase == "NULL":
        return None
    exact = [match.span() for match in re.finditer(re.escape(phrase), text)]
    stated = int(offset) if offset and offset.isdecimal() else 0
    return nearest(exact or occurrences(text, phrase), stated)


def token_spans(text: str) -> list[Span]:
    return [token.span() for token in re.finditer(r"\S+", text)]


def read_triplets(lines: Iterable[str], domain: Domain) -> Iterator[LabelledSentence]:
    """ASTE lines, `text####[([term tokens], [opinion tokens], 'POS')]`; `[-1]` is implicit."""
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            text, triplets, *_ = line.split("####")
            tokens = token_spans(text)
            labels = tuple(
                Label(_joined(tokens, term), _joined(tokens, opinion), None, parse_polarity(sign))
                for term, opinion, sign in ast.literal_eval(triplets.strip())
            )
        except (ValueError, SyntaxError, TypeError, IndexError, AttributeError):
            raise UserError(
                f"line {number} is not of the form text####[([1], [3, 4], 'POS')], "
                "with the numbers of tokens in that text"
            ) from None
        yield LabelledSentence(text, domain, labels, Layer.TERMS | Layer.OPINIONS)


def _joined(tokens: list[Span], numbers: list[int]) -> Span | None:
    return None if min(numbers) < 0 else (tokens[min(numbers)][0], tokens[max(numbers)][1])
