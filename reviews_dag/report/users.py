"""A sample of users with their recommendations. No id leaves here: it may be a user name."""

import duckdb

from reviews_dag.report.rows import ITEM_NAME, Row, rows
from reviews_dag.shared_tables import PRIMARY

_MOST_RECOMMENDATIONS = 5
_MOST_HABITS = 3


def sample_users(db: duckdb.DuckDBPyConnection, count: int) -> list[Row]:
    """From the busiest reviewers down to occasional ones."""
    if not count:
        return []
    _draw_sample(db, count)
    users = rows(
        db,
        f"""
        WITH own AS (
            FROM reviews JOIN sampled_users USING (user_id) WHERE {PRIMARY}
        ),
        liked AS (
            SELECT seat, {ITEM_NAME} AS name, max(own.rating) AS stars
            FROM own JOIN items USING (portal, item_id) WHERE own.rating >= 4 GROUP BY ALL
        ),
        topics AS (
            SELECT seat, aspect, count(*) AS mentions
            FROM mentions JOIN own USING (portal, review_id)
            WHERE kind = 'aspect' AND aspect IS NOT NULL GROUP BY ALL
        )
        SELECT seat, count(*) AS reviews, round(avg(rating), 1) AS rating,
            (SELECT list(name ORDER BY stars DESC, name)[:{_MOST_HABITS}]
             FROM liked WHERE liked.seat = own.seat) AS liked,
            (SELECT list(aspect ORDER BY mentions DESC, aspect)[:{_MOST_HABITS}]
             FROM topics WHERE topics.seat = own.seat) AS topics
        FROM own GROUP BY seat ORDER BY reviews DESC, seat""",
    )
    offers = _offers(db)
    return [user | {"offers": [o for o in offers if o["seat"] == user["seat"]]} for user in users]


def _draw_sample(db: duckdb.DuckDBPyConnection, count: int) -> None:
    # Most users wrote one review, so the seats are spread over reviews and not over users.
    db.execute(f"""
        CREATE TEMP TABLE sampled_users AS
        WITH activity AS (
            SELECT user_id, count(*) AS written, md5(user_id) AS draw FROM reviews
            WHERE {PRIMARY}
                AND user_id IN (SELECT user_id FROM recommendations WHERE rank = 1)
            GROUP BY user_id
        ),
        seated AS (
            SELECT user_id, draw, floor(
                {count} * (sum(written) OVER (ORDER BY written DESC, draw) - written)
                / sum(written) OVER ()
            )::INTEGER AS seat
            FROM activity
        )
        SELECT seat, arg_min(user_id, draw) AS user_id FROM seated GROUP BY seat""")


def _offers(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(
        db,
        f"""
        WITH offered AS (
            FROM recommendations JOIN sampled_users USING (user_id)
            WHERE rank <= {_MOST_RECOMMENDATIONS}
        ),
        advised AS (
            SELECT seat, rank, item_id, 'positive' AS polarity, unnest(try_aspects) AS aspect,
                generate_subscripts(try_aspects, 1) AS place FROM offered
            UNION ALL
            SELECT seat, rank, item_id, 'negative', unnest(avoid_aspects),
                generate_subscripts(avoid_aspects, 1) FROM offered
        ),
        reasons AS (
            SELECT seat, advised.rank, list(
                {{polarity: polarity, aspect: aspect, share: round(positive_share, 2),
                  mentions: mentions, quote: quote, term: term, opinion: opinion}}
                ORDER BY place
            ) AS reasons
            FROM advised
            LEFT JOIN item_scorecards USING (item_id, aspect)
            LEFT JOIN (FROM aspect_quotes WHERE rank = 1) USING (item_id, aspect, polarity)
            GROUP BY ALL
        )
        SELECT seat, item_id, {ITEM_NAME} AS name, round(offered.rating, 1) AS rating,
            round(p_like, 2) AS p_like, coalesce(standing.reviews, 0) AS reviews,
            round(standing.mean_rating, 1) AS item_rating, coalesce(reasons, []) AS reasons
        FROM offered JOIN items USING (item_id)
        LEFT JOIN item_standings standing USING (item_id) LEFT JOIN reasons USING (seat, rank)
        WHERE {PRIMARY} ORDER BY seat, rank""",
    )
