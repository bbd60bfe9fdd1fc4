"""An item's first ratings against its long-term mean, held to ratings shuffled within each item.

Well-rated items vary less, so their first slopes are flatter. That alone draws an inverted U, and
only what exceeds the shuffled ratings is a finding.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reviews_dag.studies.regression.coefficients import Estimate
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.regression.linear import fit_linear, two_lines
from reviews_dag.studies.results import Results

FIRST_RATINGS = 20
OTHER_LENGTHS = (10, 17, 30)
MIN_ITEMS = 10


@dataclass(frozen=True)
class InitialSlopes:
    """Per item: the slope of its first ratings, that slope in every shuffle, and its mean."""

    items: Floats
    slopes: Floats
    shuffled_slopes: Floats
    long_term_means: Floats


@dataclass(frozen=True)
class ShuffleTest:
    """A statistic beside its distribution over the shuffles."""

    observed: float
    expected: float
    excess: Estimate


def initial_slopes(rows: pd.DataFrame, length: int, shuffles: int, seed: int) -> InitialSlopes:
    """From rows in order of item and date, for the items that have more than `length` of them."""
    items, starts, sizes = np.unique(rows["item"], return_index=True, return_counts=True)
    kept = sizes > length
    if kept.sum() < MIN_ITEMS:
        raise NotEstimableError(f"fewer than {MIN_ITEMS} items have enough early ratings")
    stars = rows["stars"].to_numpy()
    positions = np.arange(length) - (length - 1) / 2
    weights = positions / (positions @ positions)
    at_most = [np.add.reduceat(stars <= star, starts, dtype=np.int32) for star in range(1, 6)]
    return InitialSlopes(
        items[kept],
        stars[starts[kept, None] + np.arange(length)] @ weights,
        _shuffled_slopes(np.array(at_most)[:, kept], weights, shuffles, seed),
        (np.add.reduceat(stars, starts, dtype=np.float64) / sizes)[kept],
    )


def fit_initial_slopes(
    results: Results, found: InitialSlopes, suffix: str = ""
) -> dict[str, ShuffleTest]:
    """Record the paper's three regressions, and test `mean_slope`, `slope` and `slope2`."""
    slopes, means = found.slopes, found.long_term_means
    shapes = {"linear": {"slope": slopes}, "quadratic": {"slope": slopes, "slope2": slopes**2}}
    for shape, predictors in shapes.items():
        fit, name = fit_linear(means, predictors), f"initial_{shape}{suffix}"
        results.add_estimates(name, fit.coefficients.by_term())
        measures = {"aic": fit.aic, "bic": fit.bic, "adjusted_r2": fit.adjusted_r2}
        results.add_metrics(name, len(means), measures)
    with results.attempt(name := f"initial_two_lines{suffix}"):
        results.add_estimates(name, two_lines(slopes.round(12), means).by_term())

    observed = _statistics(slopes, means)
    null = np.array([_statistics(shuffled, means) for shuffled in found.shuffled_slopes])
    tests = {
        term: _shuffle_test(observed[column], null[:, column])
        for column, term in enumerate(("mean_slope", "slope", "slope2"))
    }
    expected = {term: Estimate(test.expected) for term, test in tests.items()}
    results.add_estimates(f"initial_shuffled{suffix}", expected)
    excess = {term: test.excess for term, test in tests.items()}
    results.add_estimates(f"initial_beyond_shuffled{suffix}", excess)
    return tests


def _shuffled_slopes(at_most: Floats, weights: Floats, shuffles: int, seed: int) -> Floats:
    """Draw each item's first ratings without replacement from its cumulative counts of stars."""
    random = np.random.default_rng(seed)
    slopes = np.zeros((shuffles, at_most.shape[1]))
    for block in np.array_split(slopes, min(shuffles, 1 + slopes.size // 20_000)):
        left = np.repeat(at_most[:, None], len(block), axis=1)
        for weight in weights:
            reached = left > random.random(block.shape) * left[-1]
            left -= reached
            block -= weight * reached.sum(axis=0, dtype=np.int8)
    return slopes


def _statistics(slopes: Floats, means: Floats) -> Floats:
    design = np.vander(slopes, 3, increasing=True)
    return np.array([slopes.mean(), *np.linalg.lstsq(design, means)[0][1:]])


def _shuffle_test(observed: float, null: Floats) -> ShuffleTest:
    rarer_side = min((null <= observed).sum(), (null >= observed).sum())
    p_value = min(1.0, 2 * (1 + int(rarer_side)) / (1 + len(null)))
    expected = float(null.mean())
    excess = Estimate(float(observed - expected), float(null.std()), p_value)
    return ShuffleTest(float(observed), expected, excess)
