"""95% intervals for any figure, by a jackknife that leaves out groups of whole users."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from reviews_dag.train.arrays import Flags, Integers
from reviews_dag.train.ratings import Ratings

_GROUPS = 20
_WIDE_INTERVAL = 0.1


class Figure(NamedTuple):
    value: float
    low: float | None
    high: float | None
    sample_size: int


Figures = dict[str, Figure]


def spoken_share(share: Figure) -> str:
    """A percentage for a sentence, or its whole interval where one number would mislead."""
    if share.low is None or share.high is None or share.high - share.low < _WIDE_INTERVAL:
        return f"{share.value:.0%}"
    return f"between {max(share.low, 0):.0%} and {min(share.high, 1):.0%}"


def reviewers(ratings: Ratings) -> Integers:
    """One user's ratings are not independent. Ratings of users unknown to the model stand alone."""
    return np.where(ratings.signed, ratings.users, ratings.index.shape[0] + np.arange(len(ratings)))


def with_intervals(measure: Callable[[Flags], Mapping[str, float]], owners: Integers) -> Figures:
    """`measure` gives figures for the cases that a mask keeps; NaN means undefined."""
    from scipy.stats import t

    if not len(owners):
        return {}
    groups = np.unique(owners, return_inverse=True)[1] % _GROUPS
    count = int(groups.max()) + 1
    others = [measure(groups != group) for group in range(count)] if count > 1 else []
    figures = {}
    for name, value in measure(np.ones(len(owners), bool)).items():
        if not np.isfinite(value):
            continue
        values = np.array([other[name] for other in others])
        low = high = None
        if others and np.isfinite(values).all():
            margin = float(t.ppf(0.975, count - 1) * values.std() * np.sqrt(count - 1))
            low, high = float(value - margin), float(value + margin)
        figures[name] = Figure(float(value), low, high, len(owners))
    return figures


def bounded(figures: Figures, highest: float = 1.0) -> Figures:
    """For figures that lie between 0 and `highest`."""
    return {
        name: figure
        if figure.low is None or figure.high is None
        else figure._replace(low=max(figure.low, 0.0), high=min(figure.high, highest))
        for name, figure in figures.items()
    }
