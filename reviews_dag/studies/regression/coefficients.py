"""Named estimates with their covariance, and the tests that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

from reviews_dag.studies.regression.likelihood import Floats

SIGNIFICANCE = 0.05


class Estimate(NamedTuple):
    """One coefficient with its two-sided test against zero."""

    estimate: float
    std_error: float | None = None
    p_value: float | None = None
    margin: float | None = None

    @property
    def direction(self) -> int:
        """The sign of the estimate if it is significant, and otherwise 0."""
        significant = self.p_value is not None and self.p_value < SIGNIFICANCE
        return int(np.sign(self.estimate)) if significant else 0

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """The 95% interval."""
        if self.margin is None:
            return None, None
        return self.estimate - self.margin, self.estimate + self.margin


def tested(estimate: float, std_error: float, degrees_of_freedom: float = np.inf) -> Estimate:
    """An estimate with its t-test, which an error of zero leaves undefined."""
    if not std_error > 0:
        return Estimate(float(estimate))
    p_value = 2 * special.stdtr(degrees_of_freedom, -abs(estimate) / std_error)
    margin = std_error * special.stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE / 2)
    return Estimate(float(estimate), float(std_error), float(p_value), float(margin))


@dataclass(frozen=True)
class Coefficients:
    """The coefficients of one model; index it by term."""

    terms: list[str]
    estimates: Floats
    covariance: Floats
    degrees_of_freedom: float = np.inf

    def __getitem__(self, term: str) -> Estimate:
        index = self.terms.index(term)
        std_error = np.sqrt(max(self.covariance[index, index], 0))
        return tested(self.estimates[index], std_error, self.degrees_of_freedom)

    def by_term(self) -> dict[str, Estimate]:
        """Every coefficient, in the model's order."""
        return {term: self[term] for term in self.terms}

    def means(self, groups: Mapping[str, Sequence[str]]) -> "Coefficients":
        """The mean of each group of terms, as coefficients in their own right."""
        weights = np.array([np.isin(self.terms, group) / len(group) for group in groups.values()])
        covariance = weights @ self.covariance @ weights.T
        return Coefficients(
            list(groups), weights @ self.estimates, covariance, self.degrees_of_freedom
        )

    def joint_p_value(self, terms: Sequence[str]) -> float | None:
        """Wald's test that all these terms are zero; None if there are too few clusters for it."""
        chosen = [self.terms.index(term) for term in terms]
        estimates, covariance = self.estimates[chosen], self.covariance[np.ix_(chosen, chosen)]
        count, freedom = len(chosen), self.degrees_of_freedom
        if freedom <= count or np.linalg.matrix_rank(covariance) < count:
            return None
        statistic = estimates @ np.linalg.solve(covariance, estimates)
        if np.isinf(freedom):
            return float(stats.chi2.sf(statistic, count))
        # Hotelling's scaling, as the covariance is itself estimated from few clusters.
        remaining = freedom - count + 1
        return float(stats.f.sf(statistic * remaining / (count * freedom), count, remaining))


def survives_holm(p_values: Sequence[float | None]) -> list[bool]:
    """Which of several tests stay significant after Holm's correction for their number."""
    if not p_values:
        return []
    known = [1.0 if p_value is None else p_value for p_value in p_values]
    return [bool(rejected) for rejected in multipletests(known, SIGNIFICANCE, "holm")[0]]
