"""The compiled gradient steps of SULM. `sulm.py` explains the layout of the parameters."""

import numpy as np
from numba import njit

from reviews_dag.train.arrays import Floats, Integers

USER_PHASE, ITEM_PHASE, WEIGHT_PHASE = 0, 1, 2


# Rows are indexed in place throughout: a slice would cost as much as the arithmetic on it.
@njit(cache=True, fastmath=True, error_model="numpy")
def descend(
    phase: int,
    users: Integers,
    items: Integers,
    liked: Floats,
    starts: Integers,
    aspects: Integers,
    opinions: Floats,
    user: Floats,
    item: Floats,
    shared: Floats,
    rates: Floats,
    scratch: Floats,
) -> None:
    """One pass over the reviews, moving only the parameters of this phase.

    rates: the learning rate, the weight of the like loss, and the two penalties.
    """
    rate, like_weight, sentiment_penalty, weight_penalty = rates[0], rates[1], rates[2], rates[3]
    factors, width = user.shape[1] - 2, user.shape[2]
    bias, weight, constant = factors, factors + 1, width - 1
    sentiments, weights, pulls = scratch[0], scratch[1], scratch[2]
    moved, fixed = (user, item) if phase == USER_PHASE else (item, user)
    for review in range(len(users)):
        who, what = users[review], items[review]
        if phase == USER_PHASE and who == 0:
            continue
        for k in range(width):
            sentiments[k] = shared[0, k] + user[who, bias, k] + item[what, bias, k]
        for k in range(width):
            weights[k] = shared[1, k] + user[who, weight, k] + item[what, weight, k]
        for factor in range(factors if who else 0):
            for k in range(width):
                sentiments[k] += user[who, factor, k] * item[what, factor, k]
        sentiments[constant] = 1
        utility = np.float32(0)
        for k in range(width):
            utility += sentiments[k] * weights[k]
        like_error = like_weight * (liked[review] - _sigmoid(utility))

        if phase == WEIGHT_PHASE:
            for k in range(width):
                shared[1, k] += rate * (like_error * sentiments[k] - weight_penalty * shared[1, k])
            for k in range(width):
                pull = like_error * sentiments[k] - weight_penalty * item[what, weight, k]
                item[what, weight, k] += rate * pull
            for k in range(width if who else 0):
                pull = like_error * sentiments[k] - weight_penalty * user[who, weight, k]
                user[who, weight, k] += rate * pull
            continue

        for k in range(width):
            pulls[k] = like_error * weights[k]
        pulls[constant] = 0
        for cell in range(starts[review], starts[review + 1]):
            k = aspects[cell]
            pulls[k] += (np.float32(1) - like_weight) * (opinions[cell] - _sigmoid(sentiments[k]))
        own, other = (who, what) if phase == USER_PHASE else (what, who)
        for k in range(width if phase == ITEM_PHASE else 0):
            shared[0, k] += rate * pulls[k]
        for k in range(width):
            moved[own, bias, k] += rate * (pulls[k] - sentiment_penalty * moved[own, bias, k])
        for factor in range(factors if who else 0):
            for k in range(width):
                pull = (
                    pulls[k] * fixed[other, factor, k] - sentiment_penalty * moved[own, factor, k]
                )
                moved[own, factor, k] += rate * pull


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _sigmoid(log_odds: np.float32) -> np.float32:
    bounded = min(max(log_odds, np.float32(-30)), np.float32(30))
    return np.float32(1) / (np.float32(1) + np.float32(np.exp(-bounded)))
