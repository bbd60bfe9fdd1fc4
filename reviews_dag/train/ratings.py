"""Ratings as the models see them: numbered users, items and aspects, in arrays."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reviews_dag.train.arrays import (
    Flags,
    Floats,
    Integers,
    Sparse,
    best_per_group,
    tally,
    with_values,
)

LIKE_FROM = 4.0
FOLDS = 5
NEGATIVE, NEUTRAL, POSITIVE = 1, 2, 3
_PERSONAL_FROM_RATINGS = 3
_PERSONAL_USERS = 100_000


@dataclass(frozen=True)
class Index:
    """Numbers for ids. The number after the last stands for every unknown or missing id, and
    each model keeps a row there that it uses as its fallback."""

    user_ids: pa.Array
    item_ids: pa.Array
    aspects: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.user_ids) + 1, len(self.item_ids) + 1

    def users(self, ids: Any) -> Integers:
        return _numbers(ids, self.user_ids)

    def items(self, ids: Any) -> Integers:
        return _numbers(ids, self.item_ids)


def as_ids(ids: Any) -> pa.Array:
    """Ids are text, even where a list or a column holds them as numbers."""
    given = ids if isinstance(ids, pa.Array | pa.ChunkedArray) else pa.array(ids)
    if pa.types.is_floating(given.type):
        # One blank cell makes pandas read a column of whole numbers as 41.0, 42.0.
        with suppress(pa.ArrowInvalid):
            given = given.cast(pa.int64())
    return given.cast(pa.string())


def _numbers(ids: Any, known: pa.Array) -> Integers:
    found = pc.index_in(as_ids(ids), value_set=known)
    numbers: Integers = np.asarray(found.fill_null(len(known))).astype(np.int32)
    return numbers


@dataclass(frozen=True)
class Catalogue:
    """What is known of the items apart from this portal's ratings, one row an item.

    attributes: one column an attribute value, the commonest first.
    numbers: numeric attributes as ranks around 0, which also stands for a missing value.
    areas: the number of the item's area, or -1.
    entities: the same number for items that the portal lists twice.
    outside_*: counts, per aspect, of the reviews on linked portals.
    """

    attributes: Sparse
    numbers: Floats
    areas: Integers
    entities: Integers
    closed: Flags
    outside_reviews: Integers
    outside_mentions: Sparse
    outside_positive: Sparse
    outside_negative: Sparse


@dataclass(frozen=True)
class Ratings:
    """One row a rating, in order of user and then of time.

    days: since 1970, or NaN.
    groups: a hash that doubtful copies of one review share.
    tone: measures of the text, one column each, or NaN.
    aspects: per mentioned aspect, NEGATIVE, NEUTRAL or POSITIVE by the review's net sentiment.
    words: hashed words of the text; in a large market, only for a sample of the rows.
    """

    index: Index
    catalogue: Catalogue
    users: Integers
    items: Integers
    stars: Floats
    days: Floats
    groups: NDArray[np.uint64]
    tone: Floats
    aspects: Sparse
    words: Sparse

    def __len__(self) -> int:
        return len(self.stars)

    @property
    def liked(self) -> Flags:
        return self.stars >= LIKE_FROM

    @property
    def signed(self) -> Flags:
        """The ratings that have a known user."""
        return self.users < len(self.index.user_ids)

    @cached_property
    def user_counts(self) -> Integers:
        return np.bincount(self.users[self.signed], minlength=self.index.shape[0])

    @cached_property
    def item_counts(self) -> Integers:
        return np.bincount(self.items, minlength=self.index.shape[1])

    @cached_property
    def visits(self) -> Sparse:
        """Ones where a user has rated an item."""
        counts = tally(self.users[self.signed], self.items[self.signed], self.index.shape)
        return with_values(counts, counts.data > 0)

    @cached_property
    def main_listings(self) -> Integers:
        """For each item, the open listing of the same thing that has the most ratings."""
        entities = self.catalogue.entities
        merit = np.where(self.catalogue.closed, -1.0, self.item_counts)
        best = best_per_group(entities, merit, 1)
        return best[np.searchsorted(entities[best], entities)]

    @cached_property
    def personal_rows(self) -> Integers:
        """Each user's row in parameters that are kept per aspect. Those take kilobytes a user and
        need several reviews, so all but the more active users share the neutral row 0."""
        active = np.argsort(-self.user_counts, kind="stable")[:_PERSONAL_USERS]
        active = np.sort(active[self.user_counts[active] >= _PERSONAL_FROM_RATINGS])
        rows = np.zeros(self.index.shape[0], np.int32)
        rows[active] = np.arange(1, len(active) + 1)
        return rows

    def marked(self, *sentiments: int) -> Sparse:
        """Ones where a review has one of these sentiments on an aspect."""
        return with_values(self.aspects, np.isin(self.aspects.data, sentiments))

    def take(self, rows: Flags | Integers) -> "Ratings":
        return replace(
            self,
            users=self.users[rows],
            items=self.items[rows],
            stars=self.stars[rows],
            days=self.days[rows],
            groups=self.groups[rows],
            tone=self.tone[rows],
            aspects=self.aspects[rows],
            words=self.words[rows],
        )

    def with_attributes(self, attributes: Any) -> "Ratings":
        """The same ratings with other attributes: a table of item_id, attribute, value."""
        from reviews_dag.train.attributes import encode_attributes

        matrix, numbers = encode_attributes(attributes, self.index)
        return replace(self, catalogue=replace(self.catalogue, attributes=matrix, numbers=numbers))

    def lots(self, seed: int) -> Floats:
        """A seeded draw in [0, 1) for each rating, the same for copies of one review."""
        mixed = self.groups + np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(multiplier)
        lots: Floats = (mixed >> np.uint64(11)) / 2.0**53
        return lots

    def folds(self, seed: int, held_out: int) -> Iterator[tuple["Ratings", "Ratings"]]:
        """Pairs of rows to fit on and rows to predict, until about `held_out` are predicted.

        Ratings too few to be divided give one pair in which both are all the rows.
        """
        lots = self.lots(seed)
        fold_of = (lots * FOLDS).astype(int)
        folds = np.unique(fold_of)
        if len(folds) < 2:
            yield self, self
            return
        wanted = min(1 / FOLDS, held_out / len(self))
        for fold in folds[: max(1, round(FOLDS * held_out / len(self)))]:
            held = (fold_of == fold) & (lots - fold / FOLDS <= wanted)
            yield self.take(~held), self.take(held)
