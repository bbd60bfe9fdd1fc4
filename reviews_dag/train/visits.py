"""What a user would choose to visit next, whatever they would make of it.

An item's score is the log of the weight that the user's history passes on to it through its
neighbours, plus a weighted sum of signs: the log-odds of a choice among the candidates.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviews_dag.train.arrays import (
    Flags,
    Floats,
    Integers,
    Sparse,
    best_per_group,
    paired_products,
    rows_of,
    tally,
    values_at,
)
from reviews_dag.train.embeddings import item_topics
from reviews_dag.train.neighbours import KINDS, fit_neighbours
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import VisitSettings

SIGNS = ("popularity", "own_area", "area_share", "era", "latest_era", "topic")
_ERAS = 12
_ERA_BLUR = 0.7


class Candidates(NamedTuple):
    """Pairs of an item and a row, which counts the users asked about."""

    rows: Integers
    items: Integers
    scores: Floats

    def best(self, count: int) -> "Candidates":
        kept = best_per_group(self.rows, self.scores, count)
        return Candidates(self.rows[kept], self.items[kept], self.scores[kept])


@dataclass(frozen=True)
class Visits:
    """history: ones where a user has rated an item.
    zones: each item's area plus one, so that zone 0 holds the items with no place.
    vogue: per item and era of the market, its visits against its own usual number.
    user_eras, latest_eras: the shares of a user's visits by era, and the era of the last one.
    """

    settings: VisitSettings
    history: Sparse
    main_listings: Integers
    neighbours: Sparse
    popularity: Floats
    zones: Integers
    vogue: Floats
    user_eras: Floats
    latest_eras: Integers
    topics: Floats

    def zone_counts(self, users: Integers) -> Sparse:
        """How many items each of these users has rated in each area."""
        history = self.history[users]
        zones = self.zones[history.indices]
        shape = (len(users), int(self.zones.max()) + 1)
        return tally(rows_of(history)[zones > 0], zones[zones > 0], shape)

    def signs(self, users: Integers, rows: Integers, items: Integers) -> Floats:
        """One row for each of SIGNS, one column a candidate."""
        history = self.history[users]
        rated = np.diff(history.indptr).astype(np.float32)
        in_area = values_at(self.zone_counts(users), rows, self.zones[items])
        interests = (history @ self.topics) / (rated + 2)[:, None]
        signs = [
            np.log(self.popularity)[items],
            in_area > 0,
            in_area / np.maximum(rated, 1)[rows],
            np.log(paired_products(self.user_eras[users], rows, self.vogue, items)),
            np.log(self.vogue[items, self.latest_eras[users][rows]]),
            paired_products(interests, rows, self.topics, items),
        ]
        return np.array(signs, np.float32)

    def favourites(self, allowed: Flags, count: int) -> Sparse:
        """Per zone, the most visited of the allowed items. Zone 0 has those of the market."""
        items = np.flatnonzero(allowed)
        placed = items[self.zones[items] > 0]
        zones = np.concatenate([np.zeros(len(items), np.int32), self.zones[placed]])
        items = np.concatenate([items, placed])
        best = Candidates(zones, items, self.popularity[items]).best(count)
        return tally(best.rows, best.items, (int(self.zones.max()) + 1, len(allowed)))

    def candidates(
        self, users: Integers, allowed: Flags, favourites: Sparse, keep_to_area: bool
    ) -> Candidates:
        """Allowed items that the user has not rated: neighbours of rated ones, and favourites."""
        history, zones = self.history[users], self.zone_counts(users)
        confined = (np.diff(zones.indptr) > 0) & keep_to_area
        free = np.flatnonzero(~confined)
        wanted = (zones + tally(free, np.zeros_like(free), zones.shape)) @ favourites
        # One sum gathers both sources and, by its sign, marks what the user has rated.
        affinity = history @ self.neighbours + wanted * np.float32(1e-20)
        rated = np.concatenate([history.indices, self.main_listings[history.indices]])
        marks = np.full(len(rated), -np.inf)
        affinity += tally(np.tile(rows_of(history), 2), rated, history.shape, marks)
        rows, items = rows_of(affinity), affinity.indices
        kept = allowed[items] & (affinity.data > 0)
        if confined.any():
            kept &= ~confined[rows] | (values_at(zones, rows, self.zones[items]) > 0)
        rows, items, settings = rows[kept], items[kept], self.settings
        passed_on = affinity.data[kept] + np.float32(settings.prior) * self.popularity[items]
        scores = settings.sharpness * np.log(passed_on)
        for name, sign in zip(SIGNS, self.signs(users, rows, items), strict=True):
            scores += getattr(settings, name) * sign
        return Candidates(rows, items, scores)


def fit_visits(
    ratings: Ratings, settings: VisitSettings, seed: int, kinds: list[Sparse] | None = None
) -> Visits:
    """`kinds` saves fitting the neighbours again."""
    kinds = fit_neighbours(ratings) if kinds is None else kinds
    weights = [np.float32(getattr(settings, name)) for name in KINDS]
    weighted = [kind * weight for kind, weight in zip(kinds, weights, strict=True)]
    popularity = (ratings.item_counts + 0.5) / (ratings.item_counts + 0.5).sum()
    vogue, user_eras, latest_eras = _eras(ratings)
    return Visits(
        settings=settings,
        history=ratings.visits,
        main_listings=ratings.main_listings,
        neighbours=sum(weighted[1:], weighted[0]),
        popularity=popularity.astype(np.float32),
        zones=ratings.catalogue.areas + 1,
        vogue=vogue,
        user_eras=user_eras,
        latest_eras=latest_eras,
        topics=item_topics(ratings, seed),
    )


def _eras(ratings: Ratings) -> tuple[Floats, Floats, Integers]:
    """Eras hold equally many ratings. A user without dated ones belongs to the present."""
    dated = np.isfinite(ratings.days)
    days, users, items = ratings.days[dated], ratings.users[dated], ratings.items[dated]
    eras = np.searchsorted(np.sort(days), days) * _ERAS // max(len(days), 1)
    user_rows, item_rows = ratings.index.shape
    blur = np.exp(-np.abs(np.subtract.outer(range(_ERAS), range(_ERAS))) / _ERA_BLUR)
    counts = tally(items, eras, (item_rows, _ERAS)) @ (blur / blur.sum(axis=0)).astype(np.float32)
    vogue = (counts + 1) / (counts.mean(axis=1, keepdims=True) + 1)

    user_eras = tally(users, eras, (user_rows, _ERAS)).toarray()
    user_eras[-1] = 0
    user_eras[~user_eras.any(axis=1), -1] = 1
    latest = _ERAS - 1 - (user_eras[:, ::-1] > 0).argmax(axis=1)
    return vogue, user_eras / user_eras.sum(axis=1, keepdims=True), latest.astype(np.int8)
