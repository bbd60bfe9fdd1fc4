"""The recommenders beside their baselines, with intervals."""

from dataclasses import dataclass

import duckdb

from reviews_dag.charts import Chart, Point
from reviews_dag.report.rows import Row, rows

_SERVED = "default"
_COLOURS = {"In use": "#0072b2", "Other model": "#009e73", "Baseline": "#8a939e"}
_NAMES = {
    _SERVED: "The recommender in use",
    "stack": "All models blended",
    "sulm": "Opinions on aspects (SULM)",
    "cbmf": "Item facts (CBMF)",
    "cbmf_biases": "Item facts and usual stars (CBMF with biases)",
}
_BASELINE_NAMES = {
    "mean": "Always the market's average",
    "biases": "The user's and the item's usual stars",
    "popularity": "The most popular items",
    "average": "Any aspect",
    "most_mentioned": "The item's most mentioned aspects",
    "most_positive": "The item's most praised aspect",
    "most_negative": "The item's most criticized aspect",
}


@dataclass(frozen=True)
class _Measure:
    metric: str
    title: str
    label: str
    caption: str
    percent: bool = True
    lower_is_better: bool = False


_MEASURES = (
    _Measure(
        "rmse",
        "How far off are the predicted stars?",
        "Typical error in stars (RMSE)",
        "Further left is better.",
        percent=False,
        lower_is_better=True,
    ),
    _Measure(
        "auc",
        "Can it tell a liked item from a disliked one?",
        "Pairs put in the right order (AUC)",
        "Further right is better; tossing a coin scores 50%.",
    ),
    _Measure(
        "recall_at_10",
        "Do the top-10 lists find what people went on to like?",
        "Liked items that were on the list (recall)",
        "Further right is better.",
    ),
    _Measure(
        "aspect_precision_at_3",
        "Does it know what a reviewer will talk about?",
        "Of three aspects named, those mentioned",
        "Further right is better.",
    ),
)


def charts(db: duckdb.DuckDBPyConnection) -> list[Chart]:
    """A chart for each measure that was taken, the best model first."""
    scores = all_scores(db)
    drawn = []
    for measure in _MEASURES:
        measured = [row for row in scores if row["metric"] == measure.metric]
        measured.sort(key=lambda row: row["value"], reverse=not measure.lower_is_better)
        chart = Chart(
            title=measure.title,
            kind="dot",
            colours=_COLOURS,
            x_label="Model",
            y_label=measure.label,
            points=[_point(row) for row in measured],
            percent=measure.percent,
            caption=f"{measure.caption} Each line is a 95% interval.",
        )
        drawn.append(chart)
    # Where too little advice was followed, only the average is left, which compares nothing.
    followed = [chart for chart in _followed_advice(db) if len(chart.points) > 1]
    return [chart for chart in (*drawn, *followed) if chart.points]


def all_scores(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(db, "FROM metrics WHERE stage = 'evaluate' ORDER BY metric, model")


def _followed_advice(db: duckdb.DuckDBPyConnection) -> list[Chart]:
    shares = rows(
        db,
        """SELECT *, like_share AS value FROM followed_advice WHERE audience = 'user'
        ORDER BY if(advice = 'try', -value, value), model""",
    )
    return [
        Chart(
            title=f"Ratings of people who had what it says to {advice}",
            kind="dot",
            colours=_COLOURS,
            x_label="Aspect chosen by",
            y_label="Reviews with 4 stars or more",
            points=[_point(row) for row in shares if row["advice"] == advice],
            percent=True,
            caption=f"Further {side} is better. These reviewers mention the aspect, but never saw "
            "the advice: this shows what goes together, not what following it would do.",
        )
        for advice, side in (("try", "right"), ("avoid", "left"))
    ]


def _point(row: Row) -> Point:
    model = row["model"]
    in_use, other, baseline = _COLOURS
    series = in_use if model == _SERVED else baseline if model in _BASELINE_NAMES else other
    name = (_NAMES | _BASELINE_NAMES).get(model, model.replace("_", " ").capitalize())
    return Point(x=name, y=row["value"], low=row["low"], high=row["high"], series=series)
