"""Each review's place in its item's history: the variables of Godes and Silva (2012)."""

import duckdb
import pandas as pd

from reviews_dag.studies.sampling import WHOLE_STARS, shuffled_order


def create_sequence(db: duckdb.DuckDBPyConnection, seed: int) -> None:
    """From `reviews`, make the table `sequence`: one row per dated review.

    `time` is days since the item's first review, `order` one plus its reviews on earlier days,
    `revavg_u` and `revavg_i` the user's and the item's mean stars without this review (null if
    there is no other). `item` numbers the items in a random order.
    """
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE sequence AS
        WITH rated AS NOT MATERIALIZED (
            SELECT portal, review_id, user_id, item_id, rating, reviewed_at,
                reviewed_at::DATE AS day, {WHOLE_STARS} AS stars
            FROM reviews
        ), by_item AS (
            SELECT portal, item_id, count(*) AS item_reviews, sum(stars)::DOUBLE AS item_stars,
                min(day) AS first_day, row_number() OVER (
                    ORDER BY {shuffled_order(seed, "portal", "item_id")}, portal, item_id
                )::INTEGER AS item
            FROM rated GROUP BY portal, item_id
        ), by_user AS (
            SELECT portal, user_id, count(*) AS user_reviews, sum(stars)::DOUBLE AS user_stars
            FROM rated WHERE user_id IS NOT NULL GROUP BY ALL HAVING count(*) > 1
        )
        SELECT portal, item_id, review_id, item, item_reviews::INTEGER AS item_reviews, rating,
            stars, reviewed_at, {shuffled_order(seed, "review_id")} AS tie_break,
            (day - first_day)::INTEGER AS time,
            rank() OVER (PARTITION BY item ORDER BY day)::INTEGER AS "order",
            (user_stars - stars) / (user_reviews - 1) AS revavg_u,
            (item_stars - stars) / nullif(item_reviews - 1, 0) AS revavg_i
        FROM rated JOIN by_item USING (portal, item_id) LEFT JOIN by_user USING (portal, user_id)
        WHERE day IS NOT NULL
    """)


def read_sequence(db: duckdb.DuckDBPyConnection, min_item_reviews: int) -> pd.DataFrame:
    """The rows of items with enough reviews, by item and then by date."""
    return db.execute(
        """SELECT item, item_reviews, stars, time, "order", revavg_u, revavg_i FROM sequence
        WHERE item_reviews >= ? ORDER BY item, reviewed_at, tie_break""",
        [min_item_reviews],
    ).df()


def read_aspect_sequence(
    db: duckdb.DuckDBPyConnection, min_item_reviews: int, last_item: int
) -> pd.DataFrame:
    """One row per review and aspect category in `mentions`, with `sentiment` 1, 2 or 3."""
    return db.execute(
        """SELECT category, item, time, "order", revavg_u, revavg_i,
            2 + sign(sum((polarity = 'positive')::INT - (polarity = 'negative')::INT)) AS sentiment
        FROM sequence JOIN mentions USING (portal, review_id)
        WHERE kind = 'aspect' AND item_reviews >= ? AND item <= ?
        GROUP BY category, item, time, "order", revavg_u, revavg_i, tie_break
        ORDER BY category, item, tie_break""",
        [min_item_reviews, last_item],
    ).df()


def first_items(rows: pd.DataFrame, reviews: int) -> pd.DataFrame:
    """A random sample of whole items, just large enough to hold this many reviews."""
    return rows if len(rows) <= reviews else rows[rows["item"] <= rows["item"].iloc[reviews - 1]]
