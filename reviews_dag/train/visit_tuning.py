"""Weighs the signs of a visit by how well they foretell held-out visits."""

from dataclasses import dataclass, replace

import numpy as np

from reviews_dag.train.arrays import Flags, Floats, Integers, values_at
from reviews_dag.train.neighbours import KINDS, fit_neighbours
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.search import powers, search
from reviews_dag.train.settings import VisitSettings
from reviews_dag.train.visits import Visits, fit_visits, latest

_USERS = 2_000
_CANDIDATES = 150
_EXPONENTS = [step / 8 for step in range(-8, 13)]
_LADDERS = {
    "prior": powers(2, -3, 10),
    **{kind: powers(2, -6, 4) for kind in KINDS},
    "popularity": _EXPONENTS,
    "momentum": _EXPONENTS[8:],
    "area": _EXPONENTS[8:],
    "sharpness": powers(2**0.25, -4, 6),
}


@dataclass(frozen=True)
class _Choices:
    """Candidates of sampled users, with the affinity from each kind of neighbour."""

    visits: Visits
    rows: Integers
    items: Integers
    affinities: Floats
    area_shares: Floats
    chosen: Flags

    def loss(self, settings: VisitSettings) -> float:
        """The log loss of a choice among the candidates; every user counts the same."""
        weights = np.array([getattr(settings, kind) for kind in KINDS], np.float32)
        model = replace(self.visits, settings=settings)
        scores = model.score(weights @ self.affinities, self.items, self.area_shares)
        totals = np.bincount(self.rows, np.exp(scores, dtype=float))
        choosers = self.rows[self.chosen]
        losses = np.log(totals[choosers]) - scores[self.chosen]
        return float(np.average(losses, weights=1 / np.bincount(choosers)[choosers]))


def tune_visits(ratings: Ratings, seed: int) -> VisitSettings:
    """On a random fold and on the latest ratings together: lists should suit both."""
    newest = latest(ratings, 0.2)
    folds = [next(ratings.folds(seed, len(ratings))), (ratings.take(~newest), ratings.take(newest))]
    tasks = [_choices(seen, held, seed) for seen, held in folds]
    weighted = [(task, len(np.unique(task.rows[task.chosen]))) for task in tasks]
    users = sum(count for _, count in weighted)

    def loss(settings: VisitSettings) -> float:
        return sum(task.loss(settings) * count for task, count in weighted if count) / users

    return search(VisitSettings(), _LADDERS, loss, rounds=4) if users >= 30 else VisitSettings()


def _choices(seen: Ratings, held: Ratings, seed: int) -> _Choices:
    kinds = fit_neighbours(seen)
    visits = fit_visits(seen, VisitSettings(), kinds)
    users = np.flatnonzero((held.user_counts > 0) & (seen.user_counts > 0))
    users = np.sort(np.random.default_rng(seed).permutation(users)[:_USERS])
    allowed = seen.item_counts > 0
    favourites = visits.favourites(allowed, _CANDIDATES)
    rows, items, _ = visits.candidates(users, allowed, favourites, False).best(_CANDIDATES)
    history = visits.history[users]
    return _Choices(
        visits=visits,
        rows=rows,
        items=items,
        affinities=np.array(
            [values_at((history @ kind).sorted_indices(), rows, items) for kind in kinds]
        ),
        area_shares=visits.area_shares(users, rows, items),
        chosen=values_at(held.visits, users[rows], items) > 0,
    )
