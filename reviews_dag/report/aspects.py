"""Aspects by frequency and sentiment, and over time."""

from dataclasses import dataclass

import duckdb

from reviews_dag.charts import Chart, Point
from reviews_dag.report.rows import Row, rows

_MOST_ASPECTS = 20
_MOST_CONTEXTS = 8
_MOST_LINES = 5
_FEWEST_MENTIONS_A_POINT = 30
_FEWEST_YEARS = 4


@dataclass(frozen=True)
class AspectOverview:
    aspects: list[Row]
    contexts: list[Row]
    charts: list[Chart]


def overview(db: duckdb.DuckDBPyConnection) -> AspectOverview:
    # The only pass over the mentions, which run to millions.
    db.execute("""
        CREATE TEMP TABLE mention_counts AS
        SELECT kind, category, aspect, date_trunc('quarter', reviewed_at)::DATE AS quarter,
            count(*) AS mentions,
            count(*) FILTER (polarity = 'positive') AS positive,
            count(*) FILTER (polarity = 'negative') AS negative
        FROM mentions JOIN reviews USING (portal, review_id) GROUP BY ALL""")
    return AspectOverview(
        _commonest(db, "aspect", _MOST_ASPECTS),
        _commonest(db, "context", _MOST_CONTEXTS),
        _over_time(db),
    )


def _commonest(db: duckdb.DuckDBPyConnection, kind: str, count: int) -> list[Row]:
    return rows(
        db,
        f"""
        SELECT aspect, sum(COLUMNS(['mentions', 'positive', 'negative']))::BIGINT
        FROM mention_counts WHERE kind = '{kind}' AND aspect IS NOT NULL
        GROUP BY aspect ORDER BY mentions DESC, aspect LIMIT {count}""",
    )


def _over_time(db: duckdb.DuckDBPyConnection) -> list[Chart]:
    periods = _periods(db, "year")
    if len({row["period"] for row in periods}) < _FEWEST_YEARS:
        periods = _periods(db, "quarter")
    if len({row["period"] for row in periods}) < 2:
        return []

    def lines(title: str, measure: str, label: str, caption: str) -> Chart:
        points = [Point(x=row["period"], y=row[measure], series=row["category"]) for row in periods]
        return Chart(
            title=title,
            kind="line",
            x_label="Date of the review",
            y_label=label,
            points=points,
            percent=True,
            caption=f"{caption} A point needs {_FEWEST_MENTIONS_A_POINT} opinions or more.",
        )

    return [
        lines(
            "Praise over time",
            "praise",
            "Positive opinions",
            "Of the opinions on a topic, the share that is positive.",
        ),
        lines(
            "Attention over time",
            "attention",
            "Share of all mentions",
            "How much of the talk each topic takes.",
        ),
    ]


def _periods(db: duckdb.DuckDBPyConnection, unit: str) -> list[Row]:
    return rows(
        db,
        f"""
        WITH dated AS (FROM mention_counts WHERE kind = 'aspect' AND quarter IS NOT NULL),
        shown AS (
            SELECT category, sum(mentions) AS total FROM dated WHERE category != 'miscellaneous'
            GROUP BY category ORDER BY total DESC, category LIMIT {_MOST_LINES}
        ),
        periods AS (
            SELECT category, date_trunc('{unit}', quarter)::DATE::TEXT AS period,
                sum(positive + negative) AS opinions, sum(positive) / opinions AS praise,
                sum(mentions) AS talk
            FROM dated GROUP BY category, period
        ),
        shares AS (SELECT *, talk / sum(talk) OVER (PARTITION BY period) AS attention FROM periods)
        SELECT category, period, praise, attention FROM shares JOIN shown USING (category)
        WHERE opinions >= {_FEWEST_MENTIONS_A_POINT} ORDER BY total DESC, category, period""",
    )
