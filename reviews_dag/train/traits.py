"""What a user's or an item's other ratings and texts say about its next rating."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import Floats, Integers, Sparse
from reviews_dag.train.biases import Biases, fit_biases
from reviews_dag.train.cbmf import Factors
from reviews_dag.train.embeddings import by_rarity, circles
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import BiasSettings

_WORDING_PENALTY = 30.0
_CIRCLE_PENALTY = 8.0


@dataclass(frozen=True)
class Traits:
    """One row a trait, one column a user or an item."""

    user: Floats
    item: Floats


def fit_traits(ratings: Ratings, biases: Biases, settings: BiasSettings) -> Traits:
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
    words = by_rarity(ratings.words, 5)
    user = [
        *(offset.user for offset in offsets),
        np.log1p(user_counts),
        ratings.visits @ biases.item / (user_counts + 2),
        ratings.visits @ np.log1p(item_counts) / (user_counts + 2),
        _wording(ratings, words, ratings.users, user_counts),
    ]
    item = [
        *(offset.item for offset in offsets),
        np.log1p(item_counts),
        ratings.visits.T @ biases.user / (item_counts + 2),
        ratings.visits.T @ np.log1p(user_counts) / (item_counts + 2),
        _wording(ratings, words, ratings.items, item_counts),
    ]
    return Traits(np.array(user, np.float32), np.array(item, np.float32))


def _wording(ratings: Ratings, words: Sparse, owners: Integers, counts: Integers) -> Floats:
    """How a review is worded foretells top marks in its user's, or its item's, other reviews.

    The estimate counts for less as the owner's own stars take over.
    """
    from scipy.sparse.linalg import lsqr

    others = counts[owners] - 1
    worded = np.diff(words.indptr) > 0
    usable = np.flatnonzero((others > 0) & worded)
    if not len(usable):
        return np.zeros(len(counts))
    centred = (ratings.stars >= 5) - np.mean(ratings.stars >= 5)
    elsewhere = (np.bincount(owners, centred)[owners] - centred) / np.maximum(others, 1)
    trust = np.sqrt(others / (others + 4))[usable]
    inputs = sparse.diags_array(trust.astype(np.float32)) @ words[usable]
    targets = (trust * elsewhere[usable]).astype(np.float32)
    weights = lsqr(inputs, targets, damp=_WORDING_PENALTY**0.5, iter_lim=8)[0]
    foretold = (words @ weights.astype(np.float32))[worded]
    totals = np.bincount(owners[worded], foretold - foretold.mean(), len(counts))
    texts = np.bincount(owners[worded], minlength=len(counts))
    return (counts > 0) * totals / (texts + 1) * 10 / (counts + 10)


def fit_circles(ratings: Ratings, biases: Biases, seed: int) -> tuple[Factors, Factors]:
    """Who visits what places users and items in circles, whatever stars they give. One model
    learns how each user rates the items of each circle, the other how each circle rates an item.
    """
    from reviews_dag.train.least_squares import solve_rows

    # `Factors` takes the last place for a bias, of which there is none here.
    user_places, item_places = (np.pad(own, ((0, 0), (0, 1))) for own in circles(ratings, seed))
    users, items = ratings.users[ratings.signed], ratings.items[ratings.signed]
    errors = ratings.stars[ratings.signed] - biases.score(users, items)

    def fit(owners: Integers, rows: int, others: Integers, places: Floats) -> Floats:
        order, counts = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=rows)
        # One or two ratings show no taste, and such users are most of the work.
        order, counts = order[counts[owners[order]] > 2], counts * (counts > 2)
        starts = np.concatenate([[0], np.cumsum(counts)])
        tastes = np.zeros((rows, places.shape[1]), np.float32)
        penalties = np.full(places.shape[1], _CIRCLE_PENALTY)
        solve_rows(starts, others[order], errors[order], places, penalties, tastes)
        return tastes

    user_tastes = fit(users, len(user_places), items, item_places)
    item_appeal = fit(items, len(item_places), users, user_places)
    return Factors(0.0, user_tastes, item_places), Factors(0.0, user_places, item_appeal)
