"""Compares extracted sentiment with the ratings that reviewers gave single aspects themselves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviews_dag.aspects.market_vocabulary import read_vocabulary
from reviews_dag.aspects.tables import ASPECT_RATING_METRICS
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary import Vocabulary
from reviews_dag.build import Build
from reviews_dag.charts import Chart, Point
from reviews_dag.shared_tables import NET_SENTIMENT

FEWEST_REVIEWS = 10
FEWEST_ITEMS = 10

# Portals' names for what is narrower than a category.
_FINE_ASPECTS = {
    ("check", "in"): ("check-in", "front desk"),
    ("business",): ("business center", "internet"),
    ("sleep",): ("beds", "noise"),
}
_NORMAL_QUANTILE = 1.96


class Correlation(NamedTuple):
    model: str
    metric: str
    value: float
    low: float
    high: float
    sample_size: int


def check_aspect_ratings(build: Build) -> None:
    rated = build.db.sql("SELECT DISTINCT aspect FROM aspect_ratings ORDER BY aspect").fetchall()
    if not rated:
        return
    vocabulary = read_vocabulary(build.db)
    results = {
        name: correlations
        for (name,) in rated
        if (correlations := list(_correlate(build, name, vocabulary)))
    }
    if not results:
        build.note(
            f"Sentiments were not compared with reviewers' aspect ratings: that takes "
            f"{FEWEST_ITEMS} items with {FEWEST_REVIEWS} ratings and mentions of one aspect."
        )
        return
    rows = [{"stage": "aspects", **c._asdict()} for found in results.values() for c in found]
    build.write(ASPECT_RATING_METRICS, rows)
    _report(build, results)


def _correlate(build: Build, rated: str, vocabulary: Vocabulary) -> Iterator[Correlation]:
    """The text's correlation, the overall rating's, and the text's with that rating held fixed."""
    key = term_key(rated)
    aspects = next(
        (names for start, names in _FINE_ASPECTS.items() if key[: len(start)] == start), ()
    )
    named = None if aspects else vocabulary.aspect_of(rated)
    rows = build.db.execute(
        f"""
        WITH given AS (
            SELECT portal, item_id, avg(own.rating) AS own, avg(reviews.rating) AS overall
            FROM aspect_ratings AS own JOIN reviews USING (portal, review_id)
            WHERE aspect = $rated GROUP BY ALL HAVING count(*) >= {FEWEST_REVIEWS}
        ), per_review AS (
            SELECT portal, review_id, {NET_SENTIMENT} AS net
            FROM mentions
            WHERE kind = 'aspect' AND (category = $category OR list_contains($aspects, aspect))
            GROUP BY ALL
        ), extracted AS (
            SELECT portal, item_id, avg(net) AS sentiment
            FROM per_review JOIN reviews USING (portal, review_id)
            GROUP BY ALL HAVING count(*) >= {FEWEST_REVIEWS}
        )
        SELECT own, sentiment, overall FROM given JOIN extracted USING (portal, item_id)
        ORDER BY portal, item_id
        """,
        {"rated": rated, "category": named.category if named else "", "aspects": [*aspects, ""]},
    ).fetchall()
    if len(rows) < FEWEST_ITEMS:
        return
    means = np.array(rows, dtype=float).T
    if np.linalg.matrix_rank(np.cov(means)) < len(means):
        return
    yield from correlations(rated, *means)


def correlations(
    rated: str, own: NDArray[np.float64], text: NDArray[np.float64], overall: NDArray[np.float64]
) -> Iterator[Correlation]:
    """Pearson's coefficients, with Fisher's 95% intervals."""
    plain = np.asarray(np.corrcoef([own, text, overall]))
    precision = np.linalg.inv(plain)
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    for model, metric, value, held_fixed in (
        ("extracted_sentiment", "correlation", plain[0, 1], 0),
        ("overall_rating", "correlation", plain[0, 2], 0),
        ("extracted_sentiment", "partial_correlation", partial, 1),
    ):
        margin = _NORMAL_QUANTILE / np.sqrt(len(own) - 3 - held_fixed)
        low, high = np.tanh(np.arctanh(value) + np.array([-margin, margin]))
        value, low, high = np.round([value, low, high], 6).tolist()
        yield Correlation(model, f"{metric}_{rated}", value, low, high, len(own))


def _report(build: Build, results: dict[str, list[Correlation]]) -> None:
    text, overall, _ = np.mean([[c.value for c in found] for found in results.values()], axis=0)
    beyond = sum(partial.low > 0 for _, _, partial in results.values())
    build.finding(
        f"Across items, the sentiment extracted for an aspect correlates {text:.2f} on average "
        f"with reviewers' own rating of it; their overall rating correlates {overall:.2f}. "
        f"For {beyond} of {len(results)} aspects the text adds to what the overall rating tells."
    )
    build.chart(
        Chart(
            title="Agreement with reviewers' own aspect ratings",
            kind="bar",
            x_label="Rated aspect",
            y_label="Correlation across items",
            points=[
                Point(
                    x=name.replace("_", " "),
                    y=c.value,
                    low=c.low,
                    high=c.high,
                    series=c.model.replace("_", " "),
                )
                for name, found in results.items()
                for c in found[:2]
            ],
            caption=f"Items with at least {FEWEST_REVIEWS} ratings and mentions of the aspect.",
        )
    )
