"""How well top-10 lists find the held-out items that their users visited and liked."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse

from reviews_dag.evaluate.intervals import Figures, bounded, with_intervals
from reviews_dag.train.arrays import Flags, Integers, Sparse, values_at, with_values
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.recommender import LIST_LENGTH, Recommender, TopLists
from reviews_dag.train.settings import VisitSettings
from reviews_dag.train.visits import SIGNS

_USERS = 5_000


def liked_visits(history: Sparse, test: Ratings, seed: int) -> tuple[Integers, Sparse]:
    """A sample of the known users who liked a test item new to them, and a row of those each."""
    liked = test.take(test.liked).visits
    liked = liked - liked.multiply(history)
    liked.eliminate_zeros()
    users = np.flatnonzero(np.diff(liked.indptr))
    users = np.sort(np.random.default_rng(seed).permutation(users)[:_USERS])
    return users, with_values(liked, liked.data > 0)[users]


def by_popularity(recommender: Recommender) -> Recommender:
    """The baseline: the most rated items, under the same rules of eligibility and area."""
    visits = recommender.visits
    plain = replace(
        visits,
        settings=VisitSettings(**dict.fromkeys(SIGNS, 0.0)),
        neighbours=sparse.csr_array(visits.neighbours.shape, dtype=np.float32),
    )
    return replace(recommender, visits=plain, quality_weight=0, default="biases")


def as_matrix(lists: Iterable[TopLists], users: int) -> Integers:
    """One row a user; -1 fills a short list."""
    items = np.full((users, LIST_LENGTH), -1)
    for part in lists:
        items[part.rows, part.ranks - 1] = part.items
    return items


def score_lists(lists: Integers, liked: Sparse, eligible: Flags) -> Figures:
    """Coverage is the share of the eligible items that some list holds."""
    hits = np.zeros(lists.shape)
    hits[lists >= 0] = values_at(liked, np.nonzero(lists >= 0)[0], lists[lists >= 0])
    wanted = np.diff(liked.indptr)
    discounts = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    ndcg = hits @ discounts / np.cumsum(discounts)[np.minimum(wanted, LIST_LENGTH) - 1]
    recall = hits.sum(axis=1) / wanted

    def measure(kept: Flags) -> dict[str, float]:
        listed = np.unique(lists[kept])
        return {
            "ndcg_at_10": ndcg[kept].mean(),
            "recall_at_10": recall[kept].mean(),
            "coverage": eligible[listed[listed >= 0]].sum() / max(eligible.sum(), 1),
        }

    return bounded(with_intervals(measure, np.arange(len(lists))))
