"""The paper's figures: ratings over time and order, and what follows an item's first slope."""

import numpy as np
import pandas as pd

from reviews_dag.charts import Chart, Point
from reviews_dag.studies.dynamics.initial_slopes import InitialSlopes

_AXES = {"time": "Days since the item's first review", "order": "Position among the item's reviews"}
_QUESTIONS = {
    "time": "Do ratings change as an item ages?",
    "order": "Do ratings change as reviews pile up?",
}
_BINS = 30
_ROWS_PER_BIN = 50
_MAX_GROUP = 500


def rating_curve(rows: pd.DataFrame, position: str) -> Chart:
    """The mean stars along time or order, without any model."""
    bins = _binned(rows[position], rows["stars"])
    points = [
        *(Point(x=row.x, y=row.y, series="Mean") for row in bins.itertuples()),
        *(Point(x=row.last, y=row.so_far, series="Cumulative mean") for row in bins.itertuples()),
    ]
    return Chart(
        title=_QUESTIONS[position],
        kind="line",
        x_label=_AXES[position],
        y_label="Stars",
        points=points,
        as_dots=("Mean",),
        caption=f"{len(rows):,} reviews in bins of equal size. Later bins hold only the items "
        "that got that far, often the better ones, so this curve can rise while each item falls.",
    )


def slope_curve(found: InitialSlopes) -> Chart:
    """The long-term mean by initial slope, beside the same for shuffled ratings."""
    shuffled = found.shuffled_slopes[:50]
    series = {
        "Observed": (found.slopes, found.long_term_means),
        "Ratings shuffled": (shuffled.ravel(), np.tile(found.long_term_means, len(shuffled))),
    }
    bins = int(np.clip(len(found.slopes) // 8, 3, 15))
    return Chart(
        title="Does a steep start matter for the long-term rating?",
        kind="line",
        x_label="Slope of the first 20 ratings, stars a review",
        y_label="Long-term mean stars",
        points=[
            Point(x=row.x, y=row.y, series=name)
            for name, (slopes, means) in series.items()
            for row in _binned(pd.Series(slopes), pd.Series(means), bins).itertuples()
        ],
        caption=f"{len(found.slopes):,} items. Shuffling removes all dynamics, so only a gap "
        "between the lines says anything about them.",
    )


def group_curves(rows: pd.DataFrame, found: InitialSlopes, position: str) -> Chart:
    """The cumulative mean of the items that began falling, flat and rising."""
    size = min(_MAX_GROUP, len(found.items) // 4)
    by_slope = found.items[np.argsort(found.slopes, kind="stable")]
    groups = {
        "Steepest early fall": by_slope[:size],
        "Flattest start": found.items[np.argsort(np.abs(found.slopes), kind="stable")[:size]],
        "Steepest early rise": by_slope[-size:],
    }
    points: list[Point] = []
    for name, items in groups.items():
        members = rows[rows["item"].isin(items)]
        bins = _binned(members[position], members["stars"])
        points += [Point(x=row.last, y=row.so_far, series=name) for row in bins.itertuples()]
    return Chart(
        title=f"Cumulative rating by {position}, for three kinds of start",
        kind="line",
        x_label=_AXES[position],
        y_label="Cumulative mean stars",
        points=points,
        caption=f"{size:,} items a group. The groups are chosen by their first ratings, so their "
        "early paths differ by construction.",
    )


def _binned(x: pd.Series, y: pd.Series, bins: int | None = None) -> pd.DataFrame:
    bins = bins or int(np.clip(len(x) // _ROWS_PER_BIN, 2, _BINS))
    edges = np.unique(np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1]))
    frame = pd.DataFrame({"x": x, "y": y.astype(float)}).groupby(np.searchsorted(edges, x))
    table = frame.agg(x=("x", "mean"), last=("x", "max"), y=("y", "mean"), rows=("y", "size"))
    so_far = (table["y"] * table["rows"]).cumsum() / table["rows"].cumsum()
    return table.assign(so_far=so_far).astype(float).round(4)
