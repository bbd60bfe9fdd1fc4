"""How well the models foresee which aspects a held-out review mentions."""

import numpy as np

from reviews_dag.evaluate.intervals import Figures, bounded, reviewers, with_intervals
from reviews_dag.train.arrays import Flags, Floats
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.recommender import Recommender

_CUTOFFS = (3, 5)


def with_mentions(test: Ratings) -> Ratings:
    return test.take(np.diff(test.aspects.indptr) > 0)


def aspect_rankings(recommender: Recommender, test: Ratings) -> dict[str, Floats]:
    """For each method, a score per review and aspect."""
    members = recommender.models.members
    return {
        "default": members.profiles.mention_rates(test.users, test.items),
        "sulm": np.abs(members.sulm.opinions(test.users, test.items)[1]),
        # Aspects are numbered from the most mentioned, so ties go to the commoner one.
        "most_mentioned": members.profiles.mentions[test.items],
    }


def score_aspect_ranking(test: Ratings, scores: Floats) -> Figures:
    leading = np.argsort(-scores, axis=1, kind="stable")[:, : max(_CUTOFFS)]
    hits = np.take_along_axis(test.aspects.toarray() > 0, leading, axis=1)

    def measure(kept: Flags) -> dict[str, float]:
        return {f"aspect_precision_at_{top}": hits[kept, :top].mean() for top in _CUTOFFS}

    return bounded(with_intervals(measure, reviewers(test)))
