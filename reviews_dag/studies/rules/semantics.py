"""Semantic roles and coreference within a sentence, derived from its dependency parse."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_SUBJECTS = ("nsubj", "nsubjpass")
_ROLE_OF_DEPENDENT = {
    "dobj": "patient",
    "dative": "recipient",
    "neg": "negation",
    "npadvmod": "circumstance",
}
_ROLE_OF_PREPOSITION = {"by": "agent", "to": "goal", "for": "purpose", "with": "companion"}
_SINGULAR_PRONOUNS = {"it", "its", "he", "him", "his", "she", "her"}
_PLURAL_PRONOUNS = {"they", "them", "their"}


def semantic_roles(sentence: "Doc") -> Iterator[tuple["Token", str, "Token"]]:
    """(argument, role, predicate). Unlike dependencies, roles see through the passive, copulas,
    prepositions and coordination: in "soup and bread were cold", both are themes of "cold".
    """
    for predicate in sentence:
        if predicate.pos_ in ("VERB", "AUX") and predicate.dep_ not in ("aux", "auxpass"):
            for argument, role, target in _arguments(predicate):
                for member in _coordinated(argument):
                    yield member, role, target


def coreferences(sentence: "Doc") -> Iterator[tuple["Token", "Token"]]:
    """(mention, antecedent) for appositions, relative pronouns and third-person pronouns.

    A pronoun refers to the nearest earlier noun of its number, and by preference to a subject.
    """
    nouns: list[Token] = []
    for token in sentence:
        if token.dep_ == "appos":
            yield token, token.head
        elif token.tag_ in ("WDT", "WP") and token.head.dep_ == "relcl":
            yield token, token.head.head
        elif token.lower_ in _SINGULAR_PRONOUNS or token.lower_ in _PLURAL_PRONOUNS:
            plural = token.lower_ in _PLURAL_PRONOUNS
            agreeing = [noun for noun in nouns if noun.tag_.endswith("S") == plural]
            if agreeing:
                yield token, max(agreeing, key=lambda noun: (noun.dep_ in _SUBJECTS, noun.i))
        if token.pos_ in ("NOUN", "PROPN") and token.dep_ != "compound":
            nouns.append(token)


def _arguments(predicate: "Token") -> Iterator[tuple["Token", str, "Token"]]:
    subject = _subject(predicate)
    qualities = [child for child in predicate.children if child.dep_ in ("acomp", "attr")]
    if subject is not None:
        for quality in qualities:
            yield from ((subject, "theme", member) for member in _coordinated(quality))
        if not qualities:
            yield subject, "patient" if subject.dep_ == "nsubjpass" else "agent", predicate
    for child in predicate.children:
        if child.dep_ in _ROLE_OF_DEPENDENT:
            yield child, _ROLE_OF_DEPENDENT[child.dep_], predicate
        elif child.dep_ in ("prep", "agent"):
            role = _ROLE_OF_PREPOSITION.get(child.lower_, "circumstance")
            yield from ((noun, role, predicate) for noun in child.children if noun.dep_ == "pobj")


def _subject(predicate: "Token") -> "Token | None":
    """Its own subject, or that of the verb which it is joined to or completes."""
    while True:
        own = next((child for child in predicate.children if child.dep_ in _SUBJECTS), None)
        if own is not None or predicate.dep_ not in ("conj", "xcomp"):
            return own
        predicate = predicate.head


def _coordinated(token: "Token") -> list["Token"]:
    return [token, *(other for other in token.conjuncts if other.i > token.i)]
