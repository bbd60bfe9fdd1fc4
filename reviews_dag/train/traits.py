"""What a user's or an item's other ratings and texts say about its next rating."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import Floats, Integers, Sparse, rows_of, with_values
from reviews_dag.train.biases import Biases, fit_biases
from reviews_dag.train.cbmf import Factors
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import BiasSettings

_WORDING_PENALTY = 20.0
_WORDING_REVIEWS = 30_000
_CIRCLE_SIZE = 24
_CIRCLE_PENALTY = 30.0


@dataclass(frozen=True)
class Traits:
    """One row a trait, one column a user or an item."""

    user: Floats
    item: Floats


def fit_traits(ratings: Ratings, biases: Biases, settings: BiasSettings, seed: int) -> Traits:
    errors = ratings.stars - biases.score(ratings.users, ratings.items)
    measures = [
        1.0 * (ratings.stars >= 5),
        1.0 * ratings.liked,
        np.abs(errors),
        ratings.days / 365,
        *ratings.tone.T,
    ]
    offsets = [biases, *(fit_biases(ratings, settings, measure) for measure in measures)]
    user_counts, item_counts = ratings.user_counts, ratings.item_counts
    signed = ratings.take(ratings.signed)
    user = [
        *(offset.user for offset in offsets),
        np.log1p(user_counts),
        ratings.visits @ biases.item / (user_counts + 2),
        ratings.visits @ np.log1p(item_counts) / (user_counts + 2),
        _wording(signed, signed.users, user_counts, signed.stars - biases.item[signed.items], seed),
    ]
    item = [
        *(offset.item for offset in offsets),
        np.log1p(item_counts),
        ratings.visits.T @ biases.user / (item_counts + 2),
        ratings.visits.T @ np.log1p(user_counts) / (item_counts + 2),
        _wording(
            ratings, ratings.items, item_counts, ratings.stars - biases.user[ratings.users], seed
        ),
    ]
    return Traits(np.array(user, np.float32), np.array(item, np.float32))


def _wording(
    ratings: Ratings, owners: Integers, counts: Integers, stars: Floats, seed: int
) -> Floats:
    """How a review is worded foretells the stars of its user's, or its item's, other reviews.

    The estimate counts for less as the owner's own stars take over.
    """
    from scipy.sparse.linalg import lsqr

    words = _weighted(ratings.words)
    others = counts[owners] - 1
    usable = np.flatnonzero((others > 0) & (np.diff(words.indptr) > 0))
    if not len(usable):
        return np.zeros(len(counts))
    usable = usable[np.argsort(ratings.lots(seed + 1)[usable])[:_WORDING_REVIEWS]]
    centred = stars - stars.mean()
    elsewhere = (np.bincount(owners, centred)[owners] - centred) / np.maximum(others, 1)
    trust = np.sqrt(others / (others + 4))[usable]
    inputs = sparse.diags_array(trust.astype(np.float32)) @ words[usable]
    targets = (trust * elsewhere[usable]).astype(np.float32)
    weights = lsqr(inputs, targets, damp=_WORDING_PENALTY**0.5, iter_lim=8)[0]
    foretold = words @ weights.astype(np.float32)
    totals = np.bincount(owners, foretold - foretold.mean(), len(counts))
    return totals / (counts + 1) * 10 / (counts + 10)


def _weighted(words: Sparse) -> Sparse:
    """Rarer words count for more, and each review has length one."""
    holders = np.bincount(words.indices, minlength=words.shape[1])
    rarity = ((np.log((words.shape[0] + 1) / (holders + 1)) + 1) * (holders >= 5))[words.indices]
    rows = rows_of(words)
    return with_values(words, rarity / np.sqrt(np.bincount(rows, rarity**2) + 1e-9)[rows])


def fit_circles(ratings: Ratings, biases: Biases, seed: int) -> tuple[Factors, Factors]:
    """Who visits what places users and items in circles, whatever stars they give. One model
    learns how each user rates the items of each circle, the other how each circle rates an item.
    """
    from reviews_dag.train.least_squares import solve_rows

    user_places, item_places = _circles(ratings, seed)
    signed = ratings.take(ratings.signed)
    errors = signed.stars - biases.score(signed.users, signed.items)

    def fit(owners: Integers, counts: Integers, others: Integers, places: Floats) -> Floats:
        order = np.argsort(owners, kind="stable")
        starts = np.concatenate([[0], np.cumsum(counts)])
        tastes = np.zeros((len(counts), places.shape[1]), np.float32)
        penalties = np.full(places.shape[1], _CIRCLE_PENALTY / 4)
        solve_rows(starts, others[order], errors[order], places, penalties, tastes)
        return tastes

    user_tastes = fit(signed.users, signed.user_counts, signed.items, item_places)
    item_appeal = fit(signed.items, signed.item_counts, signed.users, user_places)
    return Factors(0.0, user_tastes, item_places), Factors(0.0, user_places, item_appeal)


def _circles(ratings: Ratings, seed: int) -> tuple[Floats, Floats]:
    """Leading singular vectors of the visits, as unit rows with a last place of zero."""
    visits = ratings.visits
    scale = ratings.user_counts[rows_of(visits)] * ratings.item_counts[visits.indices]
    visits = with_values(visits, scale**-0.25)
    size = min(_CIRCLE_SIZE, *visits.shape)
    items = np.random.default_rng(seed).standard_normal((visits.shape[1], size), np.float32)
    for _ in range(4):
        items = np.linalg.qr(visits.T @ (visits @ items))[0]
    users = visits @ items

    def unit(vectors: Floats) -> Floats:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.pad(vectors / (lengths + 1e-4), ((0, 0), (0, 1))).astype(np.float32)

    return unit(users), unit(visits.T @ users)
