"""User and item biases: the baseline that every other model has to beat."""

from dataclasses import dataclass

import numpy as np

from reviews_dag.train.arrays import Floats, Integers
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import BiasSettings

_SWEEPS = 8


@dataclass(frozen=True)
class Biases:
    mean: float
    user: Floats
    item: Floats

    def score(self, users: Integers, items: Integers) -> Floats:
        return self.mean + self.user[users] + self.item[items]


def fit_biases(ratings: Ratings, settings: BiasSettings, values: Floats | None = None) -> Biases:
    """Penalized least squares on the stars, or on other `values`, of which NaN are skipped."""
    values = ratings.stars if values is None else values
    known = np.isfinite(values)
    users, items = (numbers[known].astype(np.intp) for numbers in (ratings.users, ratings.items))
    user_rows, item_rows = ratings.index.shape
    mean = float(values[known].mean(dtype=np.float64)) if known.any() else 0.0
    centred = values[known].astype(np.float64) - mean
    user_weight = np.bincount(users, minlength=user_rows) + settings.user_penalty
    item_weight = np.bincount(items, minlength=item_rows) + settings.item_penalty
    user, item = np.zeros(user_rows), np.zeros(item_rows)
    for _ in range(_SWEEPS):
        item = np.bincount(items, centred - user[users], item_rows) / item_weight
        user = np.bincount(users, centred - item[items], user_rows) / user_weight
        user[-1] = 0
    return Biases(mean, user.astype(np.float32), item.astype(np.float32))
