"""The ordered models and two-lines tests of time and order, and their robustness runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import Floats, Link
from reviews_dag.studies.regression.linear import TwoLines, two_lines
from reviews_dag.studies.regression.ordered import OrderedFit, fit_ordered
from reviews_dag.studies.results import Results

MIN_ROWS = 200
TOO_FEW = f"fewer than {MIN_ROWS} reviews qualify"
POSITIONS = ("time", "order")
SIZE_LIMITS = (200, 400, 600)


@dataclass(frozen=True)
class Window:
    """The start of an item's history, in days and in reviews."""

    days: float
    reviews: float

    def of(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[(rows["time"] <= self.days) & (rows["order"] <= self.reviews)]


SHORT_TERM = Window(365, 50)
LONG_TERM = Window(3000, 700)
NO_WINDOW = Window(np.inf, np.inf)
MAIN_MODELS = {"stm": (SHORT_TERM, 1), "ltm": (LONG_TERM, 1), "qltm": (LONG_TERM, 2)}


@dataclass(frozen=True)
class Sample:
    """Rows of the sequence, the column to explain, and what to add to the models' names."""

    rows: pd.DataFrame
    controls: tuple[str, ...]
    suffix: str = ""
    outcome: str = "stars"

    def variant(self, suffix: str, rows: pd.DataFrame | None = None) -> "Sample":
        chosen = self.rows if rows is None else rows
        return Sample(chosen, self.controls, self.suffix + suffix, self.outcome)


def fit_dynamics(sample: Sample, window: Window, degree: int, link: Link = "logit") -> OrderedFit:
    """One ordered model. Variables are z-scored on the rows used, and then raised to powers."""
    rows = _enough(window.of(sample.rows))
    predictors = {}
    for name in POSITIONS:
        scores = _z_scores(rows[name])
        predictors[name] = scores
        predictors |= {f"{name}{power}": scores**power for power in range(2, degree + 1)}
    predictors |= {name: _z_scores(rows[name]) for name in sample.controls}
    return fit_ordered(rows[sample.outcome], predictors, link=link, clusters=rows["item"])


def fit_models(
    results: Results,
    sample: Sample,
    models: dict[str, tuple[Window, int]] = MAIN_MODELS,
    link: Link = "logit",
) -> dict[str, OrderedFit]:
    """Fit and record ordered models, by default `stm`, `ltm` and `qltm`."""
    fits = {}
    for name, (window, degree) in models.items():
        with results.attempt(name + sample.suffix):
            fits[name] = fit_dynamics(sample, window, degree, link)
            results.add_ordered(name + sample.suffix, fits[name])
    return fits


def fit_two_lines(
    results: Results, sample: Sample, window: Window = LONG_TERM, *, clustered: bool = True
) -> dict[str, TwoLines]:
    """Test and record a U in time and in order."""
    tests = {}
    rows = window.of(sample.rows)
    for position in POSITIONS:
        name = f"two_lines_{position}{sample.suffix}{'_clustered' if clustered else ''}"
        with results.attempt(name):
            clusters = rows["item"] if clustered else None
            outcome = _enough(rows)[sample.outcome]
            tests[position] = two_lines(rows[position], outcome, clusters=clusters)
            results.add_estimates(name, tests[position].by_term())
    return tests


def within_items(sample: Sample) -> Sample:
    """Stars less the item's mean: better items get more reviews, which alone can draw a U."""
    rows = LONG_TERM.of(sample.rows)
    centred = rows["stars"] - rows.groupby("item")["stars"].transform("mean")
    return sample.variant("_within_item", rows.assign(stars=centred))


def fit_robustness(results: Results, sample: Sample) -> dict[str, OrderedFit]:
    """The paper's other windows, item sizes, link and degrees.

    Gives the variants of `qltm`, without those whose limits leave its rows as they are.
    """
    runs = {"_probit": fit_models(results, sample.variant("_probit"), link="probit")}
    for degree in (3, 4):
        variant = sample.variant(f"_degree{degree}")
        runs[variant.suffix] = fit_models(results, variant, {"qltm": (LONG_TERM, degree)})
    variants = [(sample.variant("_no_window"), NO_WINDOW)]
    variants += [(variant, LONG_TERM) for variant in smaller_items(sample)]
    for variant, window in variants:
        models = {"ltm": (window, 1), "qltm": (window, 2)}
        fits = fit_models(results, variant, models)
        if len(window.of(variant.rows)) != len(LONG_TERM.of(sample.rows)):
            runs[variant.suffix] = fits
        fit_two_lines(results, variant, window)
    return {name: fits["qltm"] for name, fits in runs.items() if "qltm" in fits}


def smaller_items(sample: Sample) -> list[Sample]:
    """The sample without its most reviewed items, at each of the paper's limits."""
    sizes = sample.rows["item_reviews"]
    return [sample.variant(f"_under{limit}", sample.rows[sizes < limit]) for limit in SIZE_LIMITS]


def _enough(rows: pd.DataFrame) -> pd.DataFrame:
    if len(rows) < MIN_ROWS:
        raise NotEstimableError(TOO_FEW)
    return rows


def _z_scores(column: pd.Series) -> Floats:
    values: Floats = column.to_numpy(dtype=np.float64)
    scores: Floats = (values - values.mean()) / (values.std() or 1)
    return scores
