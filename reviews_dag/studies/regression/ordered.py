"""Ordered logit and probit, plain or generalized, by Newton's method with the exact Hessian."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special

from reviews_dag.studies.regression.coefficients import Coefficients
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import (
    Derivatives,
    Floats,
    Integers,
    Link,
    OrderedLikelihood,
)

_MAX_ITERATIONS = 200
_MAX_HALVINGS = 40
_GAIN_TOLERANCE = 1e-8
# A Newton step that gains nothing yet moves some row's score this far is heading for infinity.
_RUNAWAY_SHIFT = 0.02
_CROSSING_WEIGHTS = (1e1, 1e3, 1e5, 1e7, 1e9)


@dataclass(frozen=True)
class OrderedFit:
    """A converged model P(level <= j) = F(threshold_j - slopes . x).

    Thresholds are named `threshold_J`, and the slopes of a generalized model `TERM@J`, where J is
    the level below the step.
    """

    coefficients: Coefficients
    clustered: Coefficients | None
    levels: Integers
    level_counts: Integers
    level_log_likelihoods: Floats
    constrained: bool
    """Whether the curves had to be kept from crossing."""

    @property
    def rows(self) -> int:
        """The number of observations."""
        return int(self.level_counts.sum())

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood at the estimates."""
        return float(self.level_log_likelihoods.sum())

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * len(self.coefficients.terms) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return float(np.log(self.rows)) * len(self.coefficients.terms) - 2 * self.log_likelihood

    @property
    def null_log_likelihood(self) -> float:
        """The log-likelihood of a model with thresholds only."""
        return float(self.level_counts @ np.log(self.level_counts / self.rows))

    @property
    def nagelkerke_r2(self) -> float:
        """Nagelkerke's pseudo R-squared."""
        return nagelkerke(self.log_likelihood, self.null_log_likelihood, self.rows)

    def nagelkerke_r2_by_level(self) -> dict[int, float]:
        """The same measure, from the same fit, on the rows of each level."""
        return {
            int(level): nagelkerke(fitted, count * np.log(count / self.rows), count)
            for level, count, fitted in zip(
                self.levels, self.level_counts, self.level_log_likelihoods, strict=True
            )
        }


def fit_ordered(
    outcome: ArrayLike,
    predictors: Mapping[str, ArrayLike],
    *,
    link: Link = "logit",
    generalized: bool = False,
    clusters: ArrayLike | None = None,
) -> OrderedFit:
    """Fit whole-numbered, ordered outcomes; `generalized` gives every step its own slopes.

    >>> fit_ordered(stars, {"price": price}, clusters=item).clustered["price"].p_value

    Raises NotEstimableError on separation, collinearity or failure to converge.
    """
    outcomes = np.asarray(outcome, dtype=np.int64)
    levels, counts = np.unique(outcomes, return_counts=True)
    if len(levels) < 2:
        raise NotEstimableError("the outcome never varies")
    order = np.argsort(outcomes, kind="stable")
    design, to_user_scale = _standardized_design(predictors, order)
    likelihood = OrderedLikelihood(design, counts, link)
    solver = _Solver(likelihood, list(predictors), generalized)

    shares = np.cumsum(counts)[:-1] / len(outcomes)
    start = np.zeros((len(shares), design.shape[1]))
    start[:, 0] = special.logit(shares) if link == "logit" else special.ndtri(shares)
    solution, constrained = solver.maximize(start)

    reported = solver.selection @ np.kron(np.eye(len(shares)), to_user_scale)
    # How the gradient of the likelihood moves the reported coefficients.
    information = solver.information_at(solution)
    influence = reported @ solver.restriction @ np.linalg.solve(information, solver.restriction.T)
    terms = [f"threshold_{level}" for level in levels[:-1]]
    suffixes = [f"@{level}" for level in levels[:-1]] if generalized else [""]
    terms += [name + suffix for name in predictors for suffix in suffixes]
    estimates = reported @ solution.ravel()
    plain = Coefficients(terms, estimates, influence @ reported.T)

    clustered = None
    if clusters is not None:
        names, numbers = np.unique(np.asarray(clusters)[order], return_inverse=True)
        if len(names) > 1 and len(outcomes) > len(terms):
            shifts = likelihood.cluster_scores(solution, numbers) @ influence.T
            correction = len(names) / (len(names) - 1)
            correction *= (len(outcomes) - 1) / (len(outcomes) - len(terms))
            clustered = Coefficients(
                terms, estimates, correction * shifts.T @ shifts, len(names) - 1
            )
    return OrderedFit(plain, clustered, levels, counts, likelihood.by_level(solution), constrained)


def nagelkerke(fitted: float, null: float, rows: int) -> float:
    """The pseudo R-squared of a log-likelihood, against that of thresholds alone."""
    return float(np.expm1(2 * (null - fitted) / rows) / np.expm1(2 * null / rows))


def _standardized_design(
    predictors: Mapping[str, ArrayLike], order: Integers
) -> tuple[Floats, Floats]:
    """Ones and negated z-scores, with the matrix that takes a step's coefficients back."""
    design = np.ones((len(order), len(predictors) + 1), order="F")
    to_user_scale = np.eye(len(predictors) + 1)
    for column, (name, given) in enumerate(predictors.items(), start=1):
        values = np.asarray(given, dtype=np.float64)[order]
        if not np.isfinite(values).all():
            raise NotEstimableError(f"{name} has missing or infinite values", [name])
        if values.min() == values.max():
            raise NotEstimableError(f"{name} never varies", [name])
        mean, spread = values.mean(), values.std()
        design[:, column] = (mean - values) / spread
        to_user_scale[0, column], to_user_scale[column, column] = mean / spread, 1 / spread
    correlations = design.T @ design / len(design)
    for column, name in enumerate(predictors, start=1):
        if np.linalg.eigvalsh(correlations[: column + 1, : column + 1])[0] < 1e-10:
            raise NotEstimableError(f"{name} is a combination of the other terms", [name])
    return design, to_user_scale


class _Solver:
    """Damped Newton ascent over the free parameters: thresholds first, then slopes by term."""

    def __init__(self, likelihood: OrderedLikelihood, names: list[str], generalized: bool) -> None:
        self.likelihood = likelihood
        self.names = names
        self.generalized = generalized
        steps, slopes = likelihood.steps, len(names)
        if generalized:
            parameter = np.arange(steps * (slopes + 1)).reshape(slopes + 1, steps).T
        else:
            shared = np.tile(steps + np.arange(slopes), (steps, 1))
            parameter = np.column_stack([np.arange(steps), shared])
        self.restriction = np.eye(parameter.max() + 1)[parameter.ravel()]
        self.selection = np.linalg.pinv(self.restriction)

    def maximize(self, coefficients: Floats) -> tuple[Floats, bool]:
        """The best coefficients whose curves cross at no row, and whether that limit binds."""
        if not self.generalized:
            return self._ascend(coefficients, crossing_weight=0), False
        for weight in _CROSSING_WEIGHTS:
            coefficients = self._ascend(coefficients, weight)
            gaps = self.likelihood.design @ np.diff(coefficients, axis=0).T
            if (gaps > 0).all():
                return coefficients, self.likelihood.crossing_penalty(coefficients, 1).value < 0
        raise NotEstimableError("the curves of neighbouring levels could not be kept from crossing")

    def information_at(self, coefficients: Floats) -> Floats:
        """The observed information of the free parameters, without the crossing penalty."""
        derivatives = self.likelihood.derivatives(coefficients)
        if derivatives is None:
            raise NotEstimableError("the fit did not converge")
        return self._restricted(derivatives)[1]

    def _ascend(self, coefficients: Floats, crossing_weight: float) -> Floats:
        current = self._objective(coefficients, crossing_weight)
        for _ in range(_MAX_ITERATIONS):
            if current is None:
                break
            gradient, information = self._restricted(current)
            try:
                direction = linalg.cho_solve(linalg.cho_factor(information), gradient)
            except linalg.LinAlgError:
                flattest = np.linalg.eigh(information)[1][:, 0]
                raise self._separation(self.restriction @ flattest) from None
            step = (self.restriction @ direction).reshape(coefficients.shape)
            if gradient @ direction < _GAIN_TOLERANCE:
                if np.abs(self.likelihood.design @ step.T).max() > _RUNAWAY_SHIFT:
                    raise self._separation(step)
                return np.asarray(coefficients + step)
            coefficients, current = self._line_search(coefficients, step, current, crossing_weight)
        raise NotEstimableError("the fit did not converge")

    def _line_search(
        self, coefficients: Floats, step: Floats, current: Derivatives, crossing_weight: float
    ) -> tuple[Floats, Derivatives | None]:
        rounding = 1e-13 * abs(current.value)
        for halvings in range(_MAX_HALVINGS):
            moved = coefficients + step / 2**halvings
            trial = self._objective(moved, crossing_weight)
            if trial is not None and trial.value >= current.value - rounding:
                return moved, trial
        return coefficients, None

    def _objective(self, coefficients: Floats, crossing_weight: float) -> Derivatives | None:
        fit = self.likelihood.derivatives(coefficients)
        if fit is None or not crossing_weight:
            return fit
        penalty = self.likelihood.crossing_penalty(coefficients, crossing_weight)
        return Derivatives(
            fit.value + penalty.value,
            fit.gradient + penalty.gradient,
            fit.information + penalty.information,
        )

    def _restricted(self, derivatives: Derivatives) -> tuple[Floats, Floats]:
        information = derivatives.information.reshape(len(self.restriction), -1)
        return (
            derivatives.gradient.ravel() @ self.restriction,
            self.restriction.T @ information @ self.restriction,
        )

    def _separation(self, step: Floats) -> NotEstimableError:
        drift = np.abs(step.reshape(self.likelihood.steps, -1)[:, 1:]).max(axis=0)
        ranked = np.argsort(-drift, kind="stable")
        terms = [self.names[index] for index in ranked if drift[index] > drift.max() / 10]
        return NotEstimableError(
            f"separation: some levels are predicted perfectly by {', '.join(terms)}, "
            "so no finite estimate exists",
            terms,
        )
