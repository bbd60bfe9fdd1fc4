"""Chooses a market's primary portal and its domain."""

import duckdb

from reviews_dag.config import Market
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.standardize.merge.domain import infer_domain

_SAMPLE = 400
_ROWS_SCANNED = 20_000


def primary_portal(db: duckdb.DuckDBPyConnection, market: Market) -> str:
    ranked = db.sql("""
        SELECT portal FROM (SELECT portal, count(*) AS items FROM items GROUP BY ALL)
        LEFT JOIN (SELECT portal, count(*) AS ratings FROM reviews GROUP BY ALL) USING (portal)
        ORDER BY ratings DESC NULLS LAST, items DESC, portal
    """)
    portals: list[str] = [portal for (portal,) in ranked.fetchall()]
    if market.primary is not None and market.primary not in portals:
        raise UserError(
            f"The primary portal {market.primary!r} is not one of: {', '.join(portals)}."
        )
    return market.primary or portals[0]


def domain_of(db: duckdb.DuckDBPyConnection, portal: str) -> Domain:
    """The domain that the portal's reviews and items speak of; "products" if none is clear."""
    db.execute(
        f"""
        CREATE TEMP TABLE domain_sample AS
        SELECT item_id, left(concat_ws(' ', title, text), 1000) AS words
        FROM (FROM reviews WHERE portal = $portal LIMIT {_ROWS_SCANNED})
        ORDER BY split_group, review_id LIMIT {_SAMPLE}
        """,
        {"portal": portal},
    )
    texts = db.sql("SELECT words FROM domain_sample WHERE words <> ''").fetchall()
    # Items count by their reviews; in a market without reviews, each counts once.
    items = db.execute(
        f"""
        WITH sampled AS (
            SELECT item_id FROM domain_sample UNION ALL (
                SELECT item_id FROM items
                WHERE portal = $portal AND NOT EXISTS (FROM domain_sample)
                ORDER BY md5(item_id) LIMIT {_SAMPLE}
            )
        ), described AS (
            SELECT item_id, string_agg(if(attribute = 'category', value, attribute), ' ') AS words
            FROM source_attributes SEMI JOIN sampled USING (item_id)
            WHERE portal = $portal AND value NOT IN ('false', '0', '0.0') GROUP BY item_id
        )
        SELECT concat_ws(' ', name, words) AS description
        FROM sampled JOIN items USING (item_id) LEFT JOIN described USING (item_id)
        WHERE portal = $portal AND description <> ''
        """,
        {"portal": portal},
    ).fetchall()
    return infer_domain((text for (text,) in texts), (text for (text,) in items)) or "products"
