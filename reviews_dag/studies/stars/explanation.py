"""The generalized ordered probit over several perspectives, and each one's share in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from reviews_dag.studies.regression.coefficients import SIGNIFICANCE, Coefficients
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.regression.ordered import OrderedFit, fit_ordered, nagelkerke

MIN_OCCURRENCES = 30


@dataclass(frozen=True)
class Perspective:
    """What one group of variables adds to all the others."""

    perspective: str
    variables: list[str]
    partial_r2: float
    share: float
    bic_gain: float
    likelihood_ratio: float
    p_value: float
    clustered_p_value: float | None

    @property
    def matters(self) -> bool:
        """Whether the likelihood ratio and the clustered test, if there is one, both say so."""
        return max(self.p_value, self.clustered_p_value or 0) < SIGNIFICANCE


@dataclass(frozen=True)
class Explanation:
    """The full model, with variables z-scored, and those that had to be left out of it."""

    fit: OrderedFit
    mean_coefficients: Coefficients
    """Each variable's mean over the steps, with errors clustered by item if there are several."""
    perspectives: list[Perspective]
    variance_inflation: dict[str, float]
    left_out: dict[str, str]

    @property
    def chance_r2(self) -> float:
        """What as many random variables would explain: each slope adds 1/2 to the likelihood."""
        fit = self.fit
        slopes = len(self.variance_inflation) * (len(fit.levels) - 1)
        return nagelkerke(fit.null_log_likelihood + slopes / 2, fit.null_log_likelihood, fit.rows)


def explain_stars(
    stars: ArrayLike, perspectives: Mapping[str, Mapping[str, Floats]], items: ArrayLike
) -> Explanation:
    """Fit the model with all perspectives, and again without each of them."""
    variables, left_out = {}, {}
    for group in perspectives.values():
        for name, values in group.items():
            if np.count_nonzero(values != np.median(values)) < MIN_OCCURRENCES:
                left_out[name] = f"fewer than {MIN_OCCURRENCES} reviews differ from the rest"
            else:
                variables[name] = (values - values.mean()) / values.std()
    fit = _fit_what_can_be(stars, variables, items, left_out)
    steps = {name: [f"{name}@{level}" for level in fit.levels[:-1]] for name in variables}
    means = (fit.clustered or fit.coefficients).means(steps)

    groups = {
        perspective: [name for name in group if name in variables]
        for perspective, group in perspectives.items()
    }
    without = {
        perspective: _fit(stars, {name: variables[name] for name in variables if name not in names})
        for perspective, names in groups.items()
        if names
    }
    partial = {
        name: max(fit.nagelkerke_r2 - rest.nagelkerke_r2, 0) for name, rest in without.items()
    }
    shares = []
    for name, rest in without.items():
        ratio = max(2 * (fit.log_likelihood - rest.log_likelihood), 0)
        freedom = len(fit.coefficients.terms) - len(rest.coefficients.terms)
        shares.append(
            Perspective(
                name,
                groups[name],
                partial[name],
                share=fit.nagelkerke_r2 * partial[name] / (sum(partial.values()) or 1),
                bic_gain=rest.bic - fit.bic,
                likelihood_ratio=ratio,
                p_value=float(stats.chi2.sf(ratio, freedom)),
                clustered_p_value=means.joint_p_value(groups[name]) if fit.clustered else None,
            )
        )
    correlations = np.atleast_2d(np.corrcoef(list(variables.values())))
    inflation = dict(zip(variables, np.diag(np.linalg.inv(correlations)).tolist(), strict=True))
    return Explanation(fit, means, sorted(shares, key=lambda one: -one.share), inflation, left_out)


def _fit_what_can_be(
    stars: ArrayLike, variables: dict[str, Floats], items: ArrayLike, left_out: dict[str, str]
) -> OrderedFit:
    """Move variables that separate the stars, or repeat others, to `left_out`, one at a time."""
    while variables:
        try:
            return _fit(stars, variables, items)
        except NotEstimableError as error:
            if not error.terms:
                raise
            left_out[error.terms[0]] = str(error)
            del variables[error.terms[0]]
    raise NotEstimableError("no variable can be estimated")


def _fit(
    stars: ArrayLike, variables: Mapping[str, Floats], items: ArrayLike | None = None
) -> OrderedFit:
    return fit_ordered(stars, variables, link="probit", generalized=True, clusters=items)
