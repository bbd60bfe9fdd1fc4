"""Least squares through statsmodels, and Simonsohn's two-lines test with Muggeo's breakpoint."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.regression.linear_model import OLS

from reviews_dag.studies.regression.coefficients import Coefficients, Estimate
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import Floats

# Each line rests on at least this many distinct values, and on this share of the rows.
_SIDE_VALUES = 5
_SIDE_SHARE = 0.02
_STARTS = 30
_MUGGEO_ITERATIONS = 50


@dataclass(frozen=True)
class LinearFit:
    """A least-squares fit with an `intercept`."""

    coefficients: Coefficients
    r2: float
    adjusted_r2: float
    aic: float
    bic: float


def fit_linear(
    outcome: ArrayLike,
    predictors: Mapping[str, ArrayLike],
    *,
    robust: bool = False,
    clusters: ArrayLike | None = None,
) -> LinearFit:
    """Least squares with classical, heteroscedasticity-robust (HC3) or clustered errors."""
    outcomes = np.asarray(outcome, dtype=np.float64)
    design = np.column_stack([np.ones(len(outcomes)), *map(np.asarray, predictors.values())])
    if len(design) <= design.shape[1] + 1:
        raise NotEstimableError(f"{len(design)} rows are too few")
    if outcomes.min() == outcomes.max():
        raise NotEstimableError("the outcome never varies")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise NotEstimableError("a term never varies, or is a combination of the others")
    model = OLS(outcomes, design, hasconst=True)
    freedom = len(design) - design.shape[1]
    if clusters is not None:
        names, numbers = np.unique(np.asarray(clusters), return_inverse=True)
        freedom = len(names) - 1
        if not freedom:
            raise NotEstimableError("all rows are in one cluster")
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": numbers})
    else:
        fit = model.fit(cov_type="HC3" if robust else "nonrobust")
    coefficients = Coefficients(["intercept", *predictors], fit.params, fit.cov_params(), freedom)
    return LinearFit(coefficients, fit.rsquared, fit.rsquared_adj, fit.aic, fit.bic)


@dataclass(frozen=True)
class TwoLines:
    """Two regression lines, one on each side of a breakpoint."""

    breakpoint: float
    coefficients: Coefficients

    @property
    def shape(self) -> str | None:
        """`U` or `inverted U` if both slopes are significant and of opposite sign."""
        signs = (
            self.coefficients["slope_low"].direction,
            self.coefficients["slope_high"].direction,
        )
        return {(-1, 1): "U", (1, -1): "inverted U"}.get(signs)

    def by_term(self) -> dict[str, Estimate]:
        """The coefficients and the breakpoint."""
        return {**self.coefficients.by_term(), "breakpoint": Estimate(self.breakpoint)}


def two_lines(
    position: ArrayLike, outcome: ArrayLike, *, clusters: ArrayLike | None = None
) -> TwoLines:
    """Test for a U: an interrupted regression with robust errors, or clustered ones if given."""
    positions = np.asarray(position, dtype=np.float64)
    knot = muggeo_breakpoint(positions, np.asarray(outcome, dtype=np.float64))
    fit = fit_linear(outcome, interrupted_terms(positions, knot), robust=True, clusters=clusters)
    return TwoLines(knot, fit.coefficients)


def interrupted_terms(positions: Floats, knot: float) -> dict[str, Floats]:
    """A slope on each side of the knot, and a jump at it."""
    return {
        "slope_low": np.minimum(positions - knot, 0),
        "slope_high": np.maximum(positions - knot, 0),
        "jump": (positions >= knot).astype(np.float64),
    }


def muggeo_breakpoint(positions: Floats, outcomes: Floats) -> float:
    """Where two joined lines fit best, by Muggeo's (2003) iteration from the best of a grid."""
    # Means at the distinct positions, weighted, give the same fits as the rows at far less cost.
    values, group, counts = np.unique(positions, return_inverse=True, return_counts=True)
    if len(values) < 2 * _SIDE_VALUES:
        raise NotEstimableError(f"{len(values)} distinct positions are too few for two lines")
    weights = np.sqrt(counts)
    target = np.bincount(group, outcomes) / counts * weights
    inner = values[_SIDE_VALUES - 1], values[-_SIDE_VALUES]
    starts = np.clip(
        np.quantile(positions, np.linspace(_SIDE_SHARE, 1 - _SIDE_SHARE, _STARTS)), *inner
    )

    def solve(knot: float, *extra: Floats) -> tuple[Floats, float]:
        columns = [np.ones(len(values)), values, np.maximum(values - knot, 0), *extra]
        design = np.column_stack(columns) * weights[:, None]
        solution = np.linalg.lstsq(design, target)[0]
        return solution, float(np.square(target - design @ solution).sum())

    knot = float(min(starts, key=lambda start: solve(start)[1]))
    for _ in range(_MUGGEO_ITERATIONS):
        bend, gap = solve(knot, -(values > knot).astype(np.float64))[0][2:]
        if not bend:
            break
        # The full update can cycle between two gaps in the data, so it is halved until it helps.
        trials = np.clip(knot + gap / bend / 2.0 ** np.arange(10), starts[0], starts[-1])
        error = solve(knot)[1]
        better = next((trial for trial in trials if solve(trial)[1] < error * (1 - 1e-12)), None)
        if better is None:
            break
        knot = float(better)
    return knot
