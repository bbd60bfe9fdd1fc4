"""Weighs the signs of a visit by how well they foretell held-out visits: a conditional logit."""

from typing import NamedTuple

import numpy as np

from reviews_dag.train.arrays import Floats, Integers, values_at
from reviews_dag.train.neighbours import KINDS, fit_neighbours
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import VisitSettings
from reviews_dag.train.visits import SIGNS, fit_visits

_USERS = 2_500
_CANDIDATES = 100
_LATEST_SHARE = 0.05
# The sources' weights are positive, so they are fitted as logarithms.
_SOURCES = (*KINDS, "prior")
_PULL_TO_DEFAULTS = 1.0


class Choices(NamedTuple):
    """One column a candidate. `chosen` shares a weight of one among each user's later visits."""

    rows: Integers
    sources: Floats
    signs: Floats
    chosen: Floats

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """With its gradient. The weights are the sharpness, then the sources', then the signs'."""
        sharpness, logs, slopes = np.split(weights, [1, 1 + len(_SOURCES)])
        passed_on = np.exp(logs) @ self.sources
        level = np.log(passed_on)
        scores = sharpness * level + slopes @ self.signs
        odds = np.exp(scores - scores.max(initial=0)) + 1e-300
        shares = odds / np.bincount(self.rows, odds)[self.rows]
        excess = shares * np.bincount(self.rows, self.chosen)[self.rows] - self.chosen
        by_source = sharpness * np.exp(logs) * (self.sources @ (excess / passed_on))
        gradient = np.concatenate([[excess @ level], by_source, self.signs @ excess])
        return float(-self.chosen @ np.log(shares)), gradient


def tune_visits(ratings: Ratings, seed: int) -> VisitSettings:
    """On a random fold and on the latest ratings together, since lists should suit both."""
    from scipy.optimize import minimize

    folds = [next(ratings.folds(seed, len(ratings)))]
    dated = ratings.days[np.isfinite(ratings.days)]
    if len(dated):
        latest = ratings.days > np.quantile(dated, 1 - _LATEST_SHARE)
        folds.append((ratings.take(~latest), ratings.take(latest)))
    tasks = [choices(seen, held, seed) for seen, held in folds]
    usual = VisitSettings()
    start = np.array([getattr(usual, name) for name in ("sharpness", *_SOURCES, *SIGNS)])
    positive = slice(1, 1 + len(_SOURCES))
    start[positive] = np.log(start[positive])
    users = 1 + sum(task.chosen.sum() for task in tasks)

    def loss(weights: Floats) -> tuple[float, Floats]:
        values, gradients = zip(*(task.loss(weights) for task in tasks), strict=True)
        pull = _PULL_TO_DEFAULTS * (weights - start)
        return (sum(values) + pull @ (weights - start) / 2) / users, (sum(gradients) + pull) / users

    bounds = [(value - 8, value + 8) for value in start]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 40}).x
    best[positive] = np.exp(best[positive])
    names = ("sharpness", *_SOURCES, *SIGNS)
    return VisitSettings(**dict(zip(names, best.round(4).tolist(), strict=True)))


def choices(seen: Ratings, held: Ratings, seed: int) -> Choices:
    """The likeliest candidates of a sample of the users who come back in `held`."""
    kinds = fit_neighbours(seen)
    visits = fit_visits(seen, VisitSettings(), seed, kinds)
    users = np.flatnonzero((held.user_counts > 0) & (seen.user_counts > 0))
    users = np.sort(np.random.default_rng(seed).permutation(users)[:_USERS])
    allowed = seen.item_counts > 0
    favourites = visits.favourites(allowed, _CANDIDATES)
    rows, items, _ = visits.candidates(users, allowed, favourites, False).best(_CANDIDATES)
    history = visits.history[users]
    passed_on = [values_at((history @ kind).sorted_indices(), rows, items) for kind in kinds]
    chosen = values_at(held.visits, users[rows], items)
    return Choices(
        rows=rows,
        sources=np.array([*passed_on, visits.popularity[items]], np.float64),
        signs=visits.signs(users, rows, items).astype(np.float64),
        chosen=chosen / np.maximum(np.bincount(rows, chosen), 1)[rows],
    )
