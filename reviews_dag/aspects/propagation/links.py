"""The dependency links of a sentence along which Double Propagation travels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from reviews_dag.aspects.lexicon import CONTRASTS, NEGATION
from reviews_dag.language_tools.parser import load_parser

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_NOUNS = ("NOUN", "PROPN")
_SUBJECTS = ("nsubj", "nsubjpass")
_PREDICATES = ("acomp", "attr", "oprd", "advmod")


class Noun(NamedTuple):
    """A head noun, and the offsets and text of the compound that ends with it."""

    head: str
    phrase: str
    start: int
    end: int


class Modifier(NamedTuple):
    """An adjective, adverb or verb; `sign` is -1 under a negation.

    `can_be_new` marks an adjective used as opinions are, after a verb or beside another one.
    """

    word: str
    start: int
    end: int
    sign: int
    can_be_new: bool


@dataclass
class Links:
    """In `joined_modifiers` the number is -1 where "but" stands between the two."""

    nouns: list[Noun] = field(default_factory=list)
    modifiers: list[Modifier] = field(default_factory=list)
    describes: list[tuple[Modifier, Noun]] = field(default_factory=list)
    joined_nouns: list[tuple[Noun, Noun]] = field(default_factory=list)
    joined_modifiers: list[tuple[Modifier, Modifier, int]] = field(default_factory=list)


def parse_links(sentences: Iterable[str]) -> Iterator[Links]:
    for parsed in load_parser().pipe(sentences, batch_size=128, disable=["lemmatizer"]):
        yield _links(parsed)


def _links(parsed: "Doc") -> Links:
    nouns = {t.i: _noun(t) for t in parsed if t.pos_ in _NOUNS and t.dep_ != "compound"}
    modifiers = {t.i: _modifier(t) for t in parsed if t.pos_ in ("ADJ", "ADV", "VERB")}
    links = Links(list(nouns.values()), list(modifiers.values()))
    for token in parsed:
        if token.i in nouns and token.dep_ == "conj" and token.head.i in nouns:
            links.joined_nouns.append((nouns[token.head.i], nouns[token.i]))
        if token.i not in modifiers:
            continue
        links.describes += [
            (modifiers[token.i], nouns[noun.i]) for noun in _described(token) if noun.i in nouns
        ]
        if partner := _partner(token):
            between = parsed[partner.i : token.i]
            agreement = -1 if any(word.lower_ in CONTRASTS for word in between) else 1
            links.joined_modifiers.append((modifiers[partner.i], modifiers[token.i], agreement))
    return links


def _described(token: "Token") -> list["Token"]:
    """Directly ("fresh fish", "loved the fish") or through a shared head ("the fish is fresh")."""
    if token.dep_ == "amod":
        return [token.head]
    if own := [child for child in token.children if child.dep_ == "dobj"]:
        return own
    if own := [child for child in token.children if child.dep_ in _SUBJECTS]:
        return own
    if token.dep_ == "conj":
        return _described(token.head)
    if token.dep_ in _PREDICATES:
        return [sibling for sibling in token.head.children if sibling.dep_ in _SUBJECTS]
    return []


def _partner(token: "Token") -> "Token | None":
    """An earlier adjective that this one is conjoined with, or that modifies the same noun."""
    if token.pos_ != "ADJ":
        return None
    if token.dep_ == "conj" and token.head.pos_ == "ADJ":
        return token.head
    earlier = [t for t in token.head.lefts if t.dep_ == token.dep_ == "amod" and t.i < token.i]
    return earlier[-1] if earlier and earlier[-1].pos_ == "ADJ" else None


def _noun(token: "Token") -> Noun:
    first = token.i
    while first and token.doc[first - 1].dep_ == "compound":
        first -= 1
    phrase = token.doc[first : token.i + 1]
    return Noun(token.lower_, phrase.text, phrase.start_char, phrase.end_char)


def _modifier(token: "Token") -> Modifier:
    governors = [token, token.head] if token.dep_ in (*_PREDICATES, "amod") else [token]
    if token.dep_ == "amod" and token.head.dep_ == "attr":
        governors.append(token.head.head)
    negated = any(
        child.dep_ == "neg" or NEGATION.fullmatch(child.lower_)
        for governor in governors
        for child in governor.children
    )
    ordinary = token.pos_ == "ADJ" and token.is_alpha and token.is_lower and not token.is_stop
    can_be_new = ordinary and token.dep_ in ("acomp", "conj")
    return Modifier(
        token.lower_, token.idx, token.idx + len(token), -1 if negated else 1, can_be_new
    )
