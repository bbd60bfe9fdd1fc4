"""What was read, what was set aside, and how the ratings are spread."""

import duckdb

from reviews_dag.charts import Chart, Point
from reviews_dag.report.rows import Row, rows

_MOST_REJECT_ROWS = 15


def portals(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(
        db,
        """
        WITH listed AS (SELECT portal, count(*) AS items FROM items GROUP BY portal),
        rated AS (
            SELECT portal, count(*) AS ratings, count(DISTINCT user_id) AS users,
                count(DISTINCT item_id) AS rated_items, sum(rating) AS stars,
                min(reviewed_at) AS first_at, max(reviewed_at) AS last_at
            FROM reviews GROUP BY portal
        ),
        set_aside AS (SELECT portal, count(*) AS rejected FROM rejects GROUP BY portal)
        SELECT portal, first_at, last_at,
            coalesce(COLUMNS('^(items|ratings|users|rated_items|stars|rejected)$'), 0)
        FROM listed FULL JOIN rated USING (portal) FULL JOIN set_aside USING (portal)
        ORDER BY ratings DESC, portal""",
    )


def reject_reasons(db: duckdb.DuckDBPyConnection) -> list[Row]:
    """Where to look, never the record itself: `raw` holds reviewers' names."""
    return rows(
        db,
        f"""
        SELECT portal, reason, count(*) AS records, min({{file: file, line: line}}) AS first
        FROM rejects GROUP BY ALL ORDER BY records DESC, portal, reason
        LIMIT {_MOST_REJECT_ROWS}""",
    )


def charts(db: duckdb.DuckDBPyConnection) -> list[Chart]:
    stars = db.sql("""
        SELECT greatest(floor(rating + 0.5), 1)::INTEGER AS stars,
            count(*) / sum(count(*)) OVER ()
        FROM reviews GROUP BY stars ORDER BY stars DESC""").fetchall()
    years = db.sql("""
        SELECT year(reviewed_at) AS year, count(*) AS ratings, portal FROM reviews
        WHERE reviewed_at IS NOT NULL GROUP BY year, portal
        ORDER BY sum(ratings) OVER (PARTITION BY portal) DESC, portal, year""").fetchall()
    spread = Chart(
        title="How people rate",
        kind="bar",
        x_label="Rating",
        y_label="Share of all ratings",
        points=[Point(x="★" * count, y=share) for count, share in stars],
        percent=True,
        caption="Half stars are rounded up.",
    )
    volume = Chart(
        title="Ratings a year",
        kind="line",
        x_label="Year",
        y_label="Ratings",
        points=[Point(x=year, y=count, series=portal) for year, count, portal in years],
        caption="The first and the last year may be incomplete.",
    )
    return [chart for chart in (spread, volume) if len(chart.points) > 1]
