"""RMSE and per-star precision, recall and F1, for any grouping of the test ratings."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from reviews_dag.studies.regression.coefficients import Estimate, tested
from reviews_dag.studies.regression.likelihood import Floats

MEASURES = ("rmse", "precision", "recall", "f1")
_GROUPS = 30


def tally(ratings: Floats, predictions: Floats) -> Floats:
    """A row for each rating, such that every measure follows from a sum of rows.

    It holds the squared error, then three sets of five flags: the true star, the predicted star,
    and the star if the two agree. Half stars round up.
    """
    true, predicted = (
        np.clip(np.floor(values + 0.5), 1, 5)[:, None] == np.arange(1, 6)
        for values in (ratings, predictions)
    )
    return np.column_stack([(predictions - ratings) ** 2, true, predicted, true & predicted])


def measures(totals: Floats) -> dict[str, Floats]:
    """The measures of summed tallies. Stars that are neither given nor predicted do not count."""
    true, predicted, hits = np.split(totals[..., 1:], 3, axis=-1)
    stars = ((true + predicted) > 0).sum(axis=-1)
    precision = (hits / np.maximum(predicted, 1)).sum(axis=-1) / stars
    recall = (hits / np.maximum(true, 1)).sum(axis=-1) / stars
    return {
        "rmse": np.sqrt(np.maximum(totals[..., 0], 0) / true.sum(axis=-1)),
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny),
    }


def gains(before: Floats, after: Floats) -> dict[str, Floats]:
    """How much better each measure is for the second totals; a fall in RMSE is positive."""
    old, new = measures(before), measures(after)
    return {name: (new[name] - old[name]) * (-1 if name == "rmse" else 1) for name in MEASURES}


def membership(labels: ArrayLike) -> tuple[pd.Index, sparse.csr_array]:
    """The distinct labels, and a matrix that sums the rows of each."""
    codes, names = pd.factorize(np.asarray(labels), sort=True)
    places = codes, np.arange(len(codes))
    shape = len(names), len(codes)
    return pd.Index(names), sparse.csr_array((np.ones(len(codes)), places), shape=shape)


def paired_test(test: pd.DataFrame, before: Floats, after: Floats) -> dict[str, Estimate]:
    """The paired t-test of each gain.

    Neither a user's ratings nor an item's are independent, and they are too few for a per-star
    measure. So the pairs are 30 groups of whole users, or of whole items if that is less certain.
    """
    groupings = [_by_groups(test[column], before, after) for column in ("user_id", "item_id")]
    return {
        name: max((tests[name] for tests in groupings), key=lambda one: one.margin or np.inf)
        for name in MEASURES
    }


def _by_groups(owners: pd.Series, before: Floats, after: Floats) -> dict[str, Estimate]:
    _, owner_ratings = membership(owners)
    # Dealing the owners out by size makes the groups alike.
    size_rank = np.argsort(np.argsort(-owner_ratings.sum(axis=1), kind="stable"))
    groups, group_owners = membership(size_rank % _GROUPS)
    members, freedom = group_owners @ owner_ratings, len(groups) - 1
    return {
        name: tested(gain.mean(), gain.std() / np.sqrt(freedom or 1), freedom)
        for name, gain in gains(members @ before, members @ after).items()
    }
