"""Reads each public label set into training and test sentences with our categories."""

import ast
import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, cast

from reviews_dag.aspects.extraction import POLARITIES
from reviews_dag.aspects.training.category_names import with_listed_categories, with_our_categories
from reviews_dag.aspects.training.formats import (
    parse_polarity,
    read_semeval,
    read_triplets,
    token_spans,
)
from reviews_dag.aspects.training.labels import (
    Label,
    LabelledSentence,
    Layer,
    Span,
    cut_into,
    find_pair,
    net_polarity,
    sentence_key,
)
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError

Sentences = list[LabelledSentence]
Reader = Callable[[Path, Domain], Iterable[LabelledSentence]]

# The convention that the shipped model follows in each domain.
SERVED_CONVENTIONS: dict[Domain, str] = {
    "restaurants": "semeval14",
    "laptops": "semeval14",
    "movies": "semeval14",
    "hotels": "oats",
    "beauty": "dmaste",
    "products": "dmaste",
}
_ALL_LAYERS = ~Layer.NOTHING


@dataclass(frozen=True)
class PublicSet:
    """Where a set's files lie, as glob patterns within the folder of labels."""

    reader: Reader
    domain: Domain
    convention: str
    train: tuple[str, ...]
    test: tuple[str, ...]

    def read(self, folder: Path, patterns: tuple[str, ...]) -> Sentences:
        sentences: Sentences = []
        for pattern in patterns:
            paths = sorted(folder.glob(pattern))
            if not paths:
                raise UserError(f"{folder} holds no {pattern}")
            sentences += chain.from_iterable(self.reader(path, self.domain) for path in paths)
        return [replace(with_our_categories(s), convention=self.convention) for s in sentences]


def follows_served_convention(sentence: LabelledSentence) -> bool:
    return sentence.convention == SERVED_CONVENTIONS[sentence.domain]


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb")


def _lines(path: Path) -> list[str]:
    with _open(path) as file:
        return [line for line in file.read().decode().replace("\r", "").split("\n") if line.strip()]


def _with_sentiment(sentence: LabelledSentence) -> LabelledSentence:
    """For a set that labels every opinion: a sentence without one is neutral."""
    return replace(sentence, sentiment=net_polarity(sentence.labels) if sentence.layers else None)


def _reviews(path: Path, domain: Domain) -> list[Sentences]:
    with _open(path) as file:
        return read_semeval(file, domain)


def _terms_only(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    """Opinions that name no term go unlabelled here, so only a clear lean gives a sentiment."""
    for sentence in chain.from_iterable(_reviews(path, domain)):
        leans = {label.polarity for label in sentence.labels} in ({"positive"}, {"negative"})
        yield _with_sentiment(sentence) if leans else sentence


def _semeval14_restaurants(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    """Terms and categories are listed apart; a lone category must be that of every term."""
    for sentence in chain.from_iterable(_reviews(path, domain)):
        categories = [label for label in sentence.labels if label.category]
        terms = [label for label in sentence.labels if label.term]
        if len(categories) == 1:
            terms = [term._replace(category=categories[0].category) for term in terms]
        yield replace(sentence, labels=(*terms, *categories), sentiment=net_polarity(categories))


def _semeval16(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    return map(_with_sentiment, chain.from_iterable(_reviews(path, domain)))


def _oats(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    """The XML has the offsets, and the text file beside it says which reviews are in a split."""
    in_split = {
        sentence_key(text): text for text, _ in (line.split("####") for line in _lines(path))
    }
    unlabelled = dict(in_split)
    for review in _reviews(next(path.parent.glob("*.xml*")), domain):
        is_labelled = any(sentence.labels for sentence in review)
        if is_labelled and 2 * sum(sentence.key in in_split for sentence in review) > len(review):
            for sentence in review:
                unlabelled.pop(sentence.key, None)
                yield _with_sentiment(sentence)
    yield from (LabelledSentence(text, domain) for text in unlabelled.values())


def _aste(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    return read_triplets(_lines(path), domain)


def _dmaste(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    for review in read_triplets(_lines(path), domain):
        parts = [part.span() for part in re.finditer(r"\S.*?(?: [.!?]+(?= [^.!?])|$)", review.text)]
        for sentence in cut_into(replace(review, layers=_ALL_LAYERS), parts):
            yield _with_sentiment(with_listed_categories(sentence))


def _asqp(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    for line in _lines(path):
        text, quads = line.split("####")
        labels = tuple(
            Label(*find_pair(text, term, opinion), category, parse_polarity(polarity))
            for term, category, polarity, opinion in ast.literal_eval(quads)
        )
        yield _with_sentiment(LabelledSentence(text, domain, labels, _ALL_LAYERS))


def _movie_asqp(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    """Many of its terms are not in their sentence, so only the categories are kept."""
    for sentence in _asqp(path, domain):
        labels = tuple(label._replace(term=None, opinion=None) for label in sentence.labels)
        yield replace(sentence, labels=labels, layers=Layer.CATEGORIES)


def _acos(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    def span(tokens: list[Span], bounds: str) -> Span | None:
        first, end = map(int, bounds.split(","))
        return (tokens[first][0], tokens[end - 1][1]) if 0 <= first < end else None

    for line in _lines(path):
        text, *quads = line.split("\t")
        tokens = token_spans(text)
        labels = tuple(
            Label(span(tokens, term), span(tokens, opinion), category, POLARITIES[int(polarity)])
            for term, category, polarity, opinion in map(str.split, quads)
        )
        yield _with_sentiment(LabelledSentence(text, domain, labels, _ALL_LAYERS))


def _tsa_md(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    for record in json.loads(path.read_text(encoding="utf-8")):
        labels = tuple(
            Label(
                (target["location"]["begin"], target["location"]["end"]),
                polarity=parse_polarity(target["sentiment"]),
            )
            for target in record["targets"]
        )
        yield LabelledSentence(record["text"], domain, labels, Layer.TERMS)


def _oposum(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    header, *lines = _lines(path)
    names = header.split("|")
    for text, _, numbers in (line.rpartition("\t") for line in lines if "\t" in line):
        found = (names[int(number)] for number in numbers.split())
        labels = tuple(Label(category=name) for name in found if name != "None")
        # "None" covers both small talk and verdicts on the whole product.
        yield LabelledSentence(text, domain, labels, Layer.CATEGORIES if labels else Layer.NOTHING)


def _spot(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    for sign, text in (line.split("\t", 1) for line in _lines(path) if "\t" in line):
        yield LabelledSentence(text, domain, sentiment=parse_polarity(sign))


def _split(folder: str, suffix: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (f"{folder}train{suffix}", f"{folder}dev{suffix}"), (f"{folder}test{suffix}",)


PUBLIC_SETS = {
    "semeval14_restaurants": PublicSet(
        _semeval14_restaurants,
        "restaurants",
        "semeval14",
        ("semeval14/Restaurants_Train*",),
        ("semeval14/Restaurants_Test*",),
    ),
    "semeval14_laptops": PublicSet(
        _terms_only,
        "laptops",
        "semeval14",
        ("semeval14/Laptop_Train*",),
        ("semeval14/Laptops_Test*",),
    ),
    "semeval16_restaurants": PublicSet(
        _semeval16,
        "restaurants",
        "semeval16",
        ("semeval16/*Restaurants_Train*",),
        ("semeval16/EN_REST*",),
    ),
    "semeval16_laptops": PublicSet(
        _semeval16, "laptops", "semeval14", ("semeval16/*Laptops_Train*",), ("semeval16/EN_LAPT*",)
    ),
    "aste_14res": PublicSet(_aste, "restaurants", "semeval14", *_split("aste_v2/14res/", "_*")),
    "aste_14lap": PublicSet(_aste, "laptops", "semeval14", *_split("aste_v2/14lap/", "_*")),
    "aste_16res": PublicSet(_aste, "restaurants", "semeval16", *_split("aste_v2/16res/", "_*")),
    "asqp": PublicSet(_asqp, "restaurants", "asqp", *_split("asqp/rest16/", ".txt")),
    "acos": PublicSet(_acos, "laptops", "acos", *_split("acos/Laptop-ACOS/*_", ".tsv")),
    "mams": PublicSet(
        _terms_only,
        "restaurants",
        "mams",
        ("mams/**/train.xml*", "mams/**/val.xml*"),
        ("mams/**/test.xml*",),
    ),
    # The development split stands in for the test split, which is not at hand.
    "oats_hotels": PublicSet(
        _oats, "hotels", "oats", ("oats/hotels/quads/train.txt*",), ("oats/hotels/quads/dev.txt*",)
    ),
    "oats_food": PublicSet(_oats, "products", "oats", *_split("oats/amazon_ff/quads/", ".txt*")),
    "dmaste_beauty": PublicSet(_dmaste, "beauty", "dmaste", *_split("dmaste/beauty/", ".txt")),
    "dmaste_products": PublicSet(_dmaste, "products", "dmaste", *_split("dmaste/[efh]*/", ".txt")),
    "oposum": PublicSet(
        _oposum, "products", "dmaste", ("oposum/aspects/*-dev.asp",), ("oposum/aspects/*-tst.asp",)
    ),
    "tsa_md": PublicSet(_tsa_md, "products", "tsa_md", ("tsa_md/TSA-MD.*.json",), ()),
    "movie_asqp": PublicSet(_movie_asqp, "movies", "movie_asqp", *_split("movie_asqp/", ".txt")),
    "spot_yelp": PublicSet(_spot, "restaurants", "semeval14", (), ("spot/spot-yelp13-sent.txt",)),
    "spot_imdb": PublicSet(_spot, "movies", "semeval14", (), ("spot/spot-imdb-sent.txt",)),
}
