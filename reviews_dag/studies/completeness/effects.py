"""Effects 1 to 5, and what each added attribute is worth on its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reviews_dag.studies.completeness.accuracy import measures, paired_test
from reviews_dag.studies.regression.coefficients import Estimate, survives_holm
from reviews_dag.studies.regression.likelihood import Floats

ALL_USERS = "all"
# Any change of attributes shifts a fit a little, and a large test set makes even that significant.
_LEAST_GAIN = 0.001
THIRDS = ("least active third", "middle third", "most active third")


@dataclass(frozen=True)
class Comparison:
    """The accuracy of one model on some test ratings, and its paired tests against another."""

    ratings: int
    measures: dict[str, float]
    rmse_before: float
    tests: dict[str, Estimate]

    @property
    def rmse_gain(self) -> float:
        """The fall in RMSE, as a share of the other model's."""
        return self._relative(self.rmse_before - self.measures["rmse"])

    @property
    def direction(self) -> int:
        """1 if RMSE is clearly lower, -1 if it is clearly higher, and otherwise 0."""
        return self.tests["rmse"].direction if abs(self.rmse_gain) >= _LEAST_GAIN else 0

    @property
    def rmse_gain_interval(self) -> tuple[float | None, float | None]:
        """The paired test's 95% interval, on the same scale."""
        low, high = (end and self._relative(end) for end in self.tests["rmse"].interval)
        return low, high

    def row(self) -> dict[str, float | None]:
        """The columns that the tables of effects and of attributes share."""
        test, (low, high) = self.tests["rmse"], self.rmse_gain_interval
        gain = {"rmse_gain": self.rmse_gain, "low": low, "high": high, "p_value": test.p_value}
        return {"ratings": self.ratings, **self.measures, **gain}

    def _relative(self, difference: float) -> float:
        return difference / self.rmse_before if self.rmse_before else 0.0


def compare(test: pd.DataFrame, before: Floats, after: Floats) -> Comparison:
    """From two models' tallies of the same ratings."""
    return Comparison(
        len(test),
        {name: float(value) for name, value in measures(after.sum(axis=0)).items()},
        float(measures(before.sum(axis=0))["rmse"]),
        paired_test(test, before, after),
    )


def compare_by_activity(test: pd.DataFrame, before: Floats, after: Floats) -> dict[str, Comparison]:
    """The same for three equally many groups of users, by their number of training ratings."""
    ranked = test.groupby("user_id", sort=False)["activity"].first().sort_values(kind="stable")
    groups = (test["user_id"].isin(part).to_numpy() for part in np.array_split(ranked.index, 3))
    return {
        name: compare(test[rows], before[rows], after[rows])
        for name, rows in zip(THIRDS, groups, strict=True)
    }


def worth_acquiring(by_attribute: dict[str, Comparison]) -> dict[str, bool]:
    """The attributes, best first, each with whether its gain survives Holm's correction."""
    ranked = sorted(by_attribute, key=lambda name: -by_attribute[name].rmse_gain)
    survivors = survives_holm([by_attribute[name].tests["rmse"].p_value for name in ranked])
    return {
        name: survives and by_attribute[name].direction > 0
        for name, survives in zip(ranked, survivors, strict=True)
    }
