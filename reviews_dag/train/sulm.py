"""The Sentiment Utility Logistic Model of Bauman, Liu and Tuzhilin (KDD 2017).

A user's or item's parameters are one block with a column an aspect and, as rows, the factors,
the sentiment bias and the weight. The last column is a constant aspect, whose sentiment is
always 1 and whose weights are therefore the intercepts. `shared` has the aspects' mean
sentiments and their general weights.
"""

from dataclasses import dataclass

import numpy as np

from reviews_dag.train.arrays import Flags, Floats, Integers, blocks, logit, sigmoid
from reviews_dag.train.ratings import NEGATIVE, NEUTRAL, POSITIVE, Ratings
from reviews_dag.train.settings import SulmSettings

_START_SPREAD = 0.05
_BLOCK = 512


@dataclass(frozen=True)
class Sulm:
    user_rows: Integers
    user: Floats
    item: Floats
    shared: Floats

    def _terms(self, users: Integers, items: Integers) -> tuple[Floats, Floats]:
        user, item = self.user.take(self.user_rows[users], 0), self.item.take(items, 0)
        sentiments = np.einsum("nfk,nfk->nk", user[:, :-2], item[:, :-2])
        sentiments += self.shared[0] + user[:, -2] + item[:, -2]
        sentiments[:, -1] = 1
        return sentiments, self.shared[1] + user[:, -1] + item[:, -1]

    def score(self, users: Integers, items: Integers) -> Floats:
        """The log-odds of a like."""
        parts = (self._terms(users[block], items[block]) for block in blocks(len(users), _BLOCK))
        return np.concatenate([np.einsum("nk,nk->n", *terms) for terms in parts])

    def opinions(self, users: Integers, items: Integers) -> tuple[Floats, Floats]:
        """Per pair and aspect, the chance of a positive opinion, and the impact in log-odds."""
        parts = [self._terms(users[block], items[block]) for block in blocks(len(users), _BLOCK)]
        sentiments, weights = (np.concatenate(terms)[:, :-1] for terms in zip(*parts, strict=True))
        return sigmoid(sentiments), sentiments * weights


def start_sulm(ratings: Ratings, settings: SulmSettings, seed: int) -> Sulm:
    """Small random factors, and intercepts that fit the market's averages."""
    random = np.random.default_rng(seed)
    user_rows, width = ratings.personal_rows, len(ratings.index.aspects) + 1

    def parameters(learned: Flags) -> Floats:
        block = np.zeros((len(learned), settings.factors + 2, width), np.float32)
        shape = (int(learned.sum()), settings.factors, width)
        block[learned, :-2] = _START_SPREAD * random.standard_normal(shape, np.float32)
        return block

    user, item = parameters(np.arange(user_rows.max() + 1) > 0), parameters(ratings.item_counts > 0)
    positive, negative = (ratings.marked(kind).sum(axis=0) + 1 for kind in (POSITIVE, NEGATIVE))
    shared = np.zeros((2, width), np.float32)
    shared[0, :-1] = np.log(positive / negative)
    shared[1, -1] = logit(np.asarray((ratings.liked.sum() + 1) / (len(ratings) + 2)))
    return Sulm(user_rows, user, item, shared)


def improve_sulm(
    model: Sulm,
    ratings: Ratings,
    settings: SulmSettings,
    order: Integers,
    passes: list[tuple[int, float]],
) -> None:
    """Gradient steps in place, on the reviews in `order`. A pass is a phase and a learning rate."""
    from reviews_dag.train.sulm_kernel import descend

    opinions = ratings.aspects[order]
    opinions.data[opinions.data == NEUTRAL] = 0
    opinions.eliminate_zeros()
    reviews = (
        model.user_rows[ratings.users[order]],
        ratings.items[order],
        ratings.liked[order].astype(np.float32),
        opinions.indptr.astype(np.int64),
        opinions.indices.astype(np.uint32),
        (opinions.data == POSITIVE).astype(np.float32),
    )
    constants = [settings.like_weight, settings.sentiment_penalty, settings.weight_penalty]
    scratch = np.empty((3, model.shared.shape[1]), np.float32)
    for phase, rate in passes:
        rates = np.array([rate, *constants], np.float32)
        descend(phase, *reviews, model.user, model.item, model.shared, rates, scratch)


def fit_sulm(ratings: Ratings, settings: SulmSettings, seed: int) -> Sulm:
    """Stochastic gradient descent over user, item and weight parameters in turn."""
    from reviews_dag.train.sulm_kernel import ITEM_PHASE, USER_PHASE, WEIGHT_PHASE

    model = start_sulm(ratings, settings, seed)
    # At a constant rate the shared parameters would end wherever the last reviews left them.
    remaining = 1 - (np.arange(settings.epochs) + 0.5) / settings.epochs
    rates = 2 * settings.learning_rate * remaining**2
    passes = [(phase, rate) for rate in rates for phase in (USER_PHASE, ITEM_PHASE, WEIGHT_PHASE)]
    order = np.random.default_rng([seed, 1]).permutation(len(ratings))
    improve_sulm(model, ratings, settings, order, passes)
    return model
