"""Learn from the one-to-one structure alone how likely each pair is to match.

An item has at most one partner, so a pair is a sure non-match when either of its items is better
matched elsewhere. How often that happens to pairs of a given look tells how often such pairs are
non-matches, and that sets both the weights and the threshold. Where few items have a partner there
is little to learn, and the cautious prior stays.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import expit

from reviews_dag.link.records import Floats, Rows

Signals = NDArray[np.float32]  # one row a signal, one column a pair

_PRIOR_INTERCEPT = -3.0
_PRIOR_PRECISION = 4.0
_INTERCEPT_PRECISION = 2.0
_ROUNDS = 20
_SETTLED = 0.01
_FITTED_PAIRS = 20_000
_HOPELESS = -9.0
_CERTAIN = 25.0
# Look-alikes crowd where partners do, so they are taken more often than the average item.
_CROWDING = 1.1
# Counted as unmatched, so that a small table never proves that every item has a partner.
_UNSEEN_ITEMS = 30


@dataclass(frozen=True)
class Beliefs:
    """For each pair, the probability that it is its items' one match, and that it matches at all.

    The two differ when one item is a further copy of the other's partner.
    """

    exclusive: Floats
    matching: Floats


@dataclass(frozen=True)
class MatchModel:
    """A logistic model of a pair on its own, and what rival pairs do to it."""

    weights: Floats
    intercept: float
    copy_rates: tuple[float, float]  # how often the left and the right table list an item again
    unrivalled_gain: float = 0.0  # log-odds that a pair gains when both its items are free

    def log_odds(self, signals: Signals) -> Floats:
        """The log-odds of a match, judged from the pair alone."""
        return np.asarray(self.weights.astype(np.float32) @ signals + self.intercept, np.float64)

    def beliefs(self, signals: Signals, first: Rows, second: Rows) -> Beliefs:
        """Judge pairs of left and right rows together."""
        log_odds = self.log_odds(signals)
        live = np.flatnonzero(log_odds + self.unrivalled_gain > _HOPELESS)
        log_odds, first, second = log_odds[live], first[live], second[live]
        odds = np.exp(np.minimum(log_odds + self.unrivalled_gain, _CERTAIN))
        exclusive = _compete(odds, first, second, second.max(initial=0) + 1)
        left_taken, right_taken = (_taken(rows, exclusive) for rows in (first, second))
        left_copy, right_copy = (expit(log_odds + np.log(rate)) for rate in self.copy_rates)
        copying = (
            left_taken * (1 - right_taken) * right_copy
            + right_taken * (1 - left_taken) * left_copy
            + left_taken * right_taken * expit(log_odds + np.log(self.copy_rates).sum())
        )
        result = np.zeros((2, signals.shape[1]))
        result[:, live] = exclusive, exclusive + (1 - exclusive) * copying
        return Beliefs(*np.clip(result, 0, 1))


def fit_model(
    signals: Signals,
    prior: Floats,
    pairs: tuple[Rows, Rows],
    sizes: tuple[int, int],
    copy_rates: tuple[float, float],
) -> MatchModel:
    """Alternate between the pairs' probabilities and a logistic regression on them."""
    model = MatchModel(prior, _PRIOR_INTERCEPT, copy_rates)
    fitted = slice(None, None, max(1, signals.shape[1] // _FITTED_PAIRS))
    design = np.pad(signals[:, fitted].astype(np.float64), ((0, 1), (0, 0)), constant_values=1)
    for _ in range(_ROUNDS):
        beliefs = model.beliefs(signals, *pairs)
        weights = _newton_step(model, prior, design, beliefs.matching[fitted])
        free_shares = [1 - beliefs.exclusive.sum() / (size + _UNSEEN_ITEMS) for size in sizes]
        gain = -_CROWDING * float(np.log(free_shares).sum())
        moved = np.abs(weights - np.append(model.weights, model.intercept)).max()
        model = MatchModel(weights[:-1], float(weights[-1]), copy_rates, gain)
        if moved < _SETTLED:
            break
    return model


def _taken(rows: Rows, exclusive: Floats) -> Floats:
    """The probability that a pair's item has another partner, if this pair is not its match."""
    elsewhere = np.bincount(rows, exclusive)[rows] - exclusive
    return np.clip(elsewhere / (1 - exclusive + 1e-9), 0, 1)


def _newton_step(model: MatchModel, prior: Floats, design: Floats, matching: Floats) -> Floats:
    """One step towards the posterior mode. No weight may change its sign."""
    weights, centre = np.append(model.weights, model.intercept), np.append(prior, _PRIOR_INTERCEPT)
    precision = np.append(np.full(len(prior), _PRIOR_PRECISION), _INTERCEPT_PRECISION)
    predicted = expit(weights @ design)
    gradient = design @ (matching - predicted) - precision * (weights - centre)
    curvature = (design * (predicted * (1 - predicted))) @ design.T + np.diag(precision)
    free = (weights != 0) | (gradient * centre > 0)
    step = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
    weights[free] += step / max(1.0, np.abs(step).max() / 2)
    weights[:-1] *= weights[:-1] * prior > 0
    return weights


@njit(cache=True)
def _compete(odds: Floats, first: Rows, second: Rows, row_count: int) -> Floats:
    """Marginals of a random one-to-one matching, by belief propagation (Williams and Lau 2014)."""
    available = np.ones(len(odds))
    claims, probabilities = np.empty(len(odds)), np.empty(len(odds))
    for _ in range(8):
        totals = np.ones(row_count)
        for pair in range(len(odds)):
            totals[first[pair]] += odds[pair] * available[pair]
        for pair in range(len(odds)):
            claims[pair] = odds[pair] / (totals[first[pair]] - odds[pair] * available[pair])
            totals[second[pair]] += claims[pair]
        for pair in range(len(odds)):
            available[pair] = 1 / (totals[second[pair]] - claims[pair])
            probabilities[pair] = claims[pair] / totals[second[pair]]
    return probabilities
