"""What a user would choose to visit next, whatever they would make of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviews_dag.train.arrays import (
    Flags,
    Floats,
    Integers,
    Sparse,
    best_per_group,
    rows_of,
    tally,
    values_at,
    with_values,
)
from reviews_dag.train.neighbours import KINDS, fit_neighbours
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import VisitSettings

_RECENT_SHARE = 0.1


class Candidates(NamedTuple):
    """Pairs in order of `rows`, which count the users asked about, with a log-scale score."""

    rows: Integers
    items: Integers
    scores: Floats

    def best(self, count: int) -> "Candidates":
        kept = best_per_group(self.rows, self.scores, count)
        return Candidates(self.rows[kept], self.items[kept], self.scores[kept])


@dataclass(frozen=True)
class Visits:
    """history: per user and rated item, its weight as a sign of what the user wants.
    zones: each item's area plus one, so that zone 0 holds the items with no place.
    momentum: the item's share of recent visits over its share of all visits.
    """

    settings: VisitSettings
    history: Sparse
    neighbours: Sparse
    popularity: Floats
    momentum: Floats
    zones: Integers

    def zone_counts(self, users: Integers) -> Sparse:
        """How many items each of these users has rated in each area."""
        history = self.history[users]
        zones = self.zones[history.indices]
        shape = (len(users), int(self.zones.max()) + 1)
        return tally(rows_of(history)[zones > 0], zones[zones > 0], shape)

    def score(self, affinity: Floats, items: Integers, area_share: Floats) -> Floats:
        """`affinity` is the weight that the user's history passes on to the item."""
        settings, popularity = self.settings, self.popularity[items]
        scores: Floats = settings.sharpness * (
            np.log(affinity + np.float32(settings.prior) * popularity)
            + settings.popularity * np.log(popularity)
            + settings.momentum * np.log(self.momentum[items])
            + settings.area * np.log(area_share + 0.05)
        )
        return scores

    def area_shares(self, users: Integers, rows: Integers, items: Integers) -> Floats:
        counts = self.zone_counts(users)
        totals = np.maximum(counts.sum(axis=1), 1).astype(np.float32)
        shares: Floats = values_at(counts, rows, self.zones[items]) / totals[rows]
        return shares

    def favourites(self, allowed: Flags, count: int) -> Sparse:
        """Per zone, the allowed items that a user with no history would choose first. Zone 0
        has those of the whole market."""
        items = np.flatnonzero(allowed)
        placed = items[self.zones[items] > 0]
        zones = np.concatenate([np.zeros(len(items), np.int32), self.zones[placed]])
        items = np.concatenate([items, placed])
        nothing = np.zeros(len(items), np.float32)
        best = Candidates(zones, items, self.score(nothing, items, nothing)).best(count)
        return tally(best.rows, best.items, (int(self.zones.max()) + 1, len(allowed)))

    def candidates(
        self, users: Integers, allowed: Flags, favourites: Sparse, keep_to_area: bool
    ) -> Candidates:
        """Allowed items that the user has not rated: neighbours of rated ones, and favourites."""
        history, zones = self.history[users], self.zone_counts(users)
        placed = np.diff(zones.indptr) > 0
        anywhere = np.flatnonzero(~placed | (not keep_to_area))
        zones = zones + tally(anywhere, np.zeros_like(anywhere), zones.shape)
        # One sum gathers both sources and, by its sign, marks what the user has rated.
        affinity = history @ self.neighbours + (zones @ favourites) * np.float32(1e-20)
        affinity += with_values(history, np.full(history.nnz, -np.inf))
        kept = allowed[affinity.indices] & (affinity.data > 0)
        rows, items = rows_of(affinity)[kept], affinity.indices[kept]
        shares = self.area_shares(users, rows, items)
        scores = self.score(affinity.data[kept], items, shares)
        near = (shares > 0) | ~placed[rows] | (not keep_to_area)
        return Candidates(rows[near], items[near], scores[near])


def fit_visits(
    ratings: Ratings, settings: VisitSettings, kinds: list[Sparse] | None = None
) -> Visits:
    kinds = fit_neighbours(ratings) if kinds is None else kinds
    weighted = [
        kind * np.float32(getattr(settings, name)) for name, kind in zip(KINDS, kinds, strict=True)
    ]
    popularity = (ratings.item_counts + 0.5) / (ratings.item_counts + 0.5).sum()
    return Visits(
        settings=settings,
        history=ratings.visits,
        neighbours=sum(weighted[1:], weighted[0]),
        popularity=popularity.astype(np.float32),
        momentum=_momentum(ratings, popularity),
        zones=ratings.catalogue.areas + 1,
    )


def latest(ratings: Ratings, share: float) -> Flags:
    """The given share of the dated ratings, from the newest back."""
    days = ratings.days[np.isfinite(ratings.days)]
    return ratings.days > (np.quantile(days, 1 - share) if len(days) else np.inf)


def _momentum(ratings: Ratings, popularity: Floats) -> Floats:
    recent = ratings.items[latest(ratings, _RECENT_SHARE)]
    counts = np.bincount(recent, minlength=len(popularity))
    momentum: Floats = ((counts + 1) / (popularity * len(recent) + 1)).astype(np.float32)
    return momentum
