"""The two-level vocabulary: categories, and under them fine aspects with their terms."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, cast

from reviews_dag.aspects.terms import TermKey, term_key
from reviews_dag.domains import Domain

WORD_LISTS = Path(__file__).with_name("word_lists")

Kind = Literal["aspect", "context"]
Control = Literal["user", "management", "both", "neither"]
Origin = Literal["built-in", "grown", "user"]

_LONGEST_TERM_WORDS = 5
# In "burger with fries" the head of the phrase comes before these words.
_TAIL_WORDS = frozenset(("with", "in", "on", "for", "at", "from"))


@dataclass(frozen=True)
class Aspect:
    """A group of terms that advice can name, or a context.

    controlled_by: who can act on it: the user (by choosing it), the management, both or neither.
    varieties: terms that become aspects of their own in a market that talks about them enough.
    cues: opinion words that imply the aspect where no term names it, as "overpriced" does.
    """

    kind: Kind
    name: str
    category: str
    controlled_by: Control
    terms: tuple[str, ...]
    varieties: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    origin: Origin = "built-in"

    @property
    def all_terms(self) -> tuple[str, ...]:
        return self.terms + self.varieties

    @property
    def user_controls(self) -> bool:
        return self.controlled_by in ("user", "both")

    @property
    def management_controls(self) -> bool:
        return self.controlled_by in ("management", "both")


@dataclass(frozen=True)
class Vocabulary:
    aspects: tuple[Aspect, ...]

    def of_kind(self, kind: Kind) -> list[Aspect]:
        return [aspect for aspect in self.aspects if aspect.kind == kind]

    @cached_property
    def index(self) -> dict[Kind, dict[TermKey, Aspect]]:
        """For each kind, the aspect that lists a term."""
        kinds: tuple[Kind, ...] = ("aspect", "context")
        return {
            kind: {
                term_key(term): entry for entry in self.of_kind(kind) for term in entry.all_terms
            }
            for kind in kinds
        }

    def listed_part(self, key: TermKey, kind: Kind = "aspect") -> TermKey | None:
        """The listed term that a phrase is about: the one that ends last, and then the longest."""
        listed = self.index[kind]
        if key in listed:
            return key
        tail = next((at for at, word in enumerate(key) if at and word in _TAIL_WORDS), len(key))
        return next((part for part in _parts(key[:tail]) if part in listed), None)

    def aspect_of(self, term: str, kind: Kind = "aspect") -> Aspect | None:
        """The aspect that a term from a review belongs to.

        >>> seed_vocabulary("restaurants").aspect_of("Chicken Sandwiches with fries").name
        'sandwiches'
        """
        part = self.listed_part(term_key(term), kind)
        return self.index[kind][part] if part else None


@cache
def seed_vocabulary(domain: Domain) -> Vocabulary:
    """The vocabulary that ships for a domain, before any growth or edits."""
    return Vocabulary(
        tuple(
            Aspect(
                kind=cast(Kind, row["kind"]),
                name=row["aspect"],
                category=row["category"],
                controlled_by=cast(Control, row["controlled_by"]),
                terms=_split(row["terms"]),
                varieties=_split(row["varieties"]),
                cues=_split(row["cues"]),
            )
            for row in read_word_list(f"{domain}.csv")
        )
    )


def read_word_list(name: str) -> Iterable[dict[str, str]]:
    return csv.DictReader((WORD_LISTS / name).read_text(encoding="utf-8").splitlines())


def _split(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("; ")) if cell else ()


def _parts(key: TermKey) -> Iterator[TermKey]:
    for end in range(len(key), 0, -1):
        for start in range(max(0, end - _LONGEST_TERM_WORDS), end):
            yield key[start:end]
