"""Content-boosted matrix factorization: an item's vector is the sum of its attributes' vectors.

One fitting routine serves three models. As published there are no biases. With biases, users,
items and attributes each get one. With `own_factors`, an item's identity counts as one more of
its attributes, which adds plain matrix factorization.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import Floats, Integers, Sparse, blocks
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import BiasSettings, CbmfSettings

_PINNED_AT_ZERO = 1e12


@dataclass(frozen=True)
class Factors:
    """A vector for each user and item; the last place in it is a bias."""

    mean: float
    user: Floats
    item: Floats

    def score(self, users: Integers, items: Integers) -> Floats:
        scores = np.empty(len(users), np.float32)
        for block in blocks(len(users), 16_384):
            user, item = self.user.take(users[block], 0), self.item.take(items[block], 0)
            product = np.einsum("nf,nf->n", user[:, :-1], item[:, :-1])
            scores[block] = self.mean + product + user[:, -1] + item[:, -1]
        return scores


@dataclass(frozen=True)
class CbmfFit:
    """The problem and its current solution. The loss is the squared error plus, for every
    entry of `user` and `attribute`, its penalty times its square."""

    ratings: Ratings
    mean: float
    has: Sparse
    user: Floats
    attribute: Floats
    user_penalties: Floats
    attribute_penalties: Floats

    def factors(self) -> Factors:
        return Factors(self.mean, self.user, self.has @ self.attribute)

    def improve_users(self) -> None:
        from reviews_dag.train.least_squares import solve_rows

        ratings, item = self.ratings, self.factors().item
        by_user = np.argsort(ratings.users, kind="stable")
        starts = np.concatenate([[0], np.cumsum(ratings.user_counts)])
        targets = (ratings.stars - self.mean - item[ratings.items, -1])[by_user]
        items = ratings.items[by_user]
        solve_rows(starts, items, targets, _as_inputs(item), self.user_penalties, self.user)

    def improve_attributes(self) -> None:
        from reviews_dag.train.least_squares import solve_attributes, sum_per_item

        ratings, size = self.ratings, self.user.shape[1]
        errors = ratings.stars - self.factors().score(ratings.users, ratings.items)
        systems = np.zeros((self.has.shape[0], size, size))
        pulls = np.zeros((self.has.shape[0], size))
        sum_per_item(ratings.users, ratings.items, errors, _as_inputs(self.user), systems, pulls)
        rated = sparse.diags_array((ratings.item_counts > 0).astype(np.float32)) @ self.has
        owners = rated.tocsc()
        starts, items = owners.indptr.astype(np.int64), owners.indices.astype(np.int32)
        solve_attributes(
            starts, items, owners.data, systems, pulls, self.attribute_penalties, self.attribute
        )


def _as_inputs(vectors: Floats) -> Floats:
    """The other side's bias is fitted as the weight of a constant."""
    inputs = vectors.copy()
    inputs[:, -1] = 1
    return inputs


def start_cbmf(
    ratings: Ratings,
    settings: CbmfSettings,
    seed: int,
    biases: BiasSettings | None = None,
    own_factors: bool = False,
) -> CbmfFit:
    def penalties(rows: int, factor: float, bias: float) -> Floats:
        return np.tile(
            [*[factor] * settings.factors, bias if biases else _PINNED_AT_ZERO], (rows, 1)
        )

    has = ratings.catalogue.attributes
    attribute_penalties = penalties(
        has.shape[1], settings.attribute_penalty, settings.attribute_bias_penalty
    )
    if biases:
        own_penalty = settings.identity_penalty if own_factors else _PINNED_AT_ZERO
        own = penalties(has.shape[0], own_penalty, biases.item_penalty)
        attribute_penalties = np.vstack([attribute_penalties, own])
        has = sparse.hstack([has, sparse.eye_array(has.shape[0], dtype=np.float32)], format="csr")
    random = np.random.default_rng(seed)
    user = random.normal(0, 0.1, (ratings.index.shape[0], settings.factors + 1)).astype(np.float32)
    user[-1], user[:, -1] = 0, 0
    if not biases:
        # Without a mean, one factor has to carry the level of the ratings.
        user[:, 0] = 1
    user_bias_penalty = biases.user_penalty if biases else _PINNED_AT_ZERO
    return CbmfFit(
        ratings=ratings,
        mean=float(ratings.stars.mean()) if biases else 0.0,
        has=has,
        user=user,
        attribute=np.zeros((has.shape[1], settings.factors + 1), np.float32),
        user_penalties=penalties(1, settings.user_penalty, user_bias_penalty)[0],
        attribute_penalties=attribute_penalties,
    )


def fit_cbmf(
    ratings: Ratings,
    settings: CbmfSettings,
    seed: int,
    biases: BiasSettings | None = None,
    own_factors: bool = False,
) -> Factors:
    """As published unless `biases` gives the penalties for them."""
    fit = start_cbmf(ratings, settings, seed, biases, own_factors)
    average_user = fit.user[-1].copy()
    for _ in range(settings.sweeps):
        fit.improve_attributes()
        fit.improve_users()
        if not biases:
            known = ratings.user_counts > 0
            average_user = fit.user[known].mean(axis=0) if known.any() else average_user
            fit.user[~known] = average_user
    model = fit.factors()
    if not biases:
        # The published model would give no stars to an item without any attribute that it knows.
        model.item[~model.item.any(axis=1), -1] = ratings.stars.mean()
    return model
