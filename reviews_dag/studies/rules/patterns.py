"""The conditions that rules can have, and which tokens meet them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from reviews_dag.studies.rules.blocks import Blocks

Mask = NDArray[np.bool_]
Integers = NDArray[np.int64]

MIN_SUPPORT = 5
_PROXIMITY = 3
_ANY = 0
_ABSENT = -1


class Condition(NamedTuple):
    """A tag on the token, a relation to another, and a tag on that. None leaves a part open."""

    tag: str | None
    relation: str | None
    other_tag: str | None

    def __str__(self) -> str:
        token = f"[{self.tag or 'any'}]"
        return f"{token} {self.relation} [{self.other_tag or 'any'}]" if self.relation else token


@dataclass(frozen=True)
class Matches:
    """Conditions, as keys of a `Patterns`, with the tokens that meet each (one row a condition)."""

    keys: Integers
    relational: Mask
    tokens: sparse.csr_array

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Mask | Integers) -> "Matches":
        """Some of the conditions."""
        return Matches(self.keys[rows], self.relational[rows], self.tokens[rows])

    def join(self, other: "Matches") -> "Matches":
        """These conditions, then the other's."""
        return Matches(
            np.concatenate([self.keys, other.keys]),
            np.concatenate([self.relational, other.relational]),
            sparse.vstack([self.tokens, other.tokens], format="csr"),
        )

    def count(self, tokens: Mask) -> Integers:
        """How many of the given tokens meet each condition."""
        return np.asarray(self.tokens @ tokens.astype(np.int32), dtype=np.int64)

    def of(self, row: int) -> Integers:
        """The tokens that meet one condition."""
        tokens: Integers = self.tokens.indices[
            self.tokens.indptr[row] : self.tokens.indptr[row + 1]
        ]
        return tokens


class Patterns:
    """All conditions over some kinds of tag (`word`, `pos`, `synset`), packed as integers."""

    def __init__(self, blocks: Blocks, tag_kinds: Sequence[str]) -> None:
        self.size = len(blocks.tokens)
        self._tag_names: list[str | None] = [None]
        self._tags: list[Integers] = []
        for kind in tag_kinds:
            codes, names = pd.factorize(blocks.tokens[kind].to_pandas(), sort=True)
            self._tags.append(np.where(codes < 0, _ABSENT, codes + len(self._tag_names)))
            self._tag_names += [f"{kind}={name}" for name in names]
        self._relation_names: list[str | None] = [None]
        edges = [*self._proximities(blocks), *self._parsed_relations(blocks)]
        self._token, self._relation, self._other = map(np.concatenate, zip(*edges, strict=True))

    def frequent(self, seeds: Mask, *, relational: bool) -> Matches:
        """The conditions that enough of the seed tokens meet, with all tokens that meet them."""
        parts = [
            self._matches(np.arange(self.size), self._pack(tags), seeds) for tags in self._tags
        ]
        if relational:
            choices = [np.full(self.size, _ANY), *self._tags]
            for own, others in product(choices, choices):
                keys = self._pack(own[self._token], self._relation, others[self._other])
                parts.append(self._matches(self._token, keys, seeds))
        keys = np.concatenate([keys for keys, _ in parts])
        matrix = sparse.vstack([matrix for _, matrix in parts], format="csr")
        return Matches(keys, keys >= len(self._tag_names) ** 2, matrix)

    def condition(self, key: int) -> Condition:
        """The condition that a key stands for."""
        rest, tag = divmod(int(key), len(self._tag_names))
        relation, other_tag = divmod(rest, len(self._tag_names))
        return Condition(
            self._tag_names[tag], self._relation_names[relation], self._tag_names[other_tag]
        )

    def _pack(
        self, tag: Integers, relation: Integers | int = _ANY, other_tag: Integers | int = _ANY
    ) -> Integers:
        keys = (relation * len(self._tag_names) + other_tag) * len(self._tag_names) + tag
        return np.where((tag == _ABSENT) | (other_tag == _ABSENT), _ABSENT, keys)

    def _matches(
        self, tokens: Integers, keys: Integers, seeds: Mask
    ) -> tuple[Integers, sparse.csr_array]:
        candidates, counts = np.unique(keys[seeds[tokens]], return_counts=True)
        candidates = candidates[(counts >= MIN_SUPPORT) & (candidates != _ABSENT)]
        rows = pd.Index(candidates).get_indexer(keys).astype(np.int32)
        found = rows >= 0
        places = rows[found], tokens[found].astype(np.int32)
        shape = len(candidates), self.size
        # A token that meets a condition through two neighbours counts once.
        matrix = sparse.csr_array((np.ones(found.sum(), dtype=bool), places), shape=shape)
        enough = matrix @ seeds.astype(np.int32) >= MIN_SUPPORT
        return candidates[enough], matrix[enough]

    def _proximities(self, blocks: Blocks) -> Iterator[tuple[Integers, Integers, Integers]]:
        sentence = blocks.tokens["sentence"].to_numpy()
        for distance in range(1, _PROXIMITY + 1):
            first = np.flatnonzero(sentence[:-distance] == sentence[distance:])
            yield self._edges(first, f"is {distance} before", first + distance)
            yield self._edges(first + distance, f"is {distance} after", first)

    def _parsed_relations(self, blocks: Blocks) -> Iterator[tuple[Integers, Integers, Integers]]:
        for label, rows in blocks.relations.to_pandas().groupby("label"):
            token, other = rows["token"].to_numpy(), rows["other"].to_numpy()
            yield self._edges(token, f"is {label} of", other)
            yield self._edges(other, f"has {label}", token)

    def _edges(
        self, token: Integers, name: str, other: Integers
    ) -> tuple[Integers, Integers, Integers]:
        self._relation_names.append(name)
        return token, np.full(len(token), len(self._relation_names) - 1), other
