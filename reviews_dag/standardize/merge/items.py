"""One item from all the records that describe it."""

import duckdb

from reviews_dag.standardize.merge.records import Cause, count
from reviews_dag.standardize.tables import ITEMS

_DETAILS = [column.name for column in ITEMS.columns if column.name not in ITEMS.key]


def merge_items(db: duckdb.DuckDBPyConnection) -> None:
    """Creates `merged_items` and `merged_attributes`.

    Each field comes from the best record that has it. A record of its own beats what a review
    says of the item, and then a later file beats an earlier one, since dated names sort by age.
    """
    merged = ", ".join(f"arg_min({name}, rank) AS {name}" for name in [*_DETAILS, "alias"])
    db.execute(f"""
        CREATE TEMP TABLE ranked_items AS
        SELECT *, count(*) OVER item > 1 AS is_repeated,
            row_number() OVER (item ORDER BY is_listed DESC, file DESC, record DESC) AS rank
        FROM read_items WINDOW item AS (PARTITION BY portal, item_id);

        INSERT INTO dropped
        SELECT record, {Cause.SAME_ITEM.sql} FROM ranked_items WHERE is_listed AND rank > 1;

        CREATE TEMP TABLE merged_items AS
        SELECT portal, item_id, {merged} FROM ranked_items GROUP BY ALL;

        CREATE TEMP VIEW merged_attributes AS
        WITH described AS NOT MATERIALIZED (
            SELECT item.portal, item_id, attribute, value, rank, is_repeated
            FROM read_attributes JOIN ranked_items AS item USING (record)
        )
        SELECT portal, item_id, attribute, value FROM described WHERE NOT is_repeated
        UNION ALL
        SELECT portal, item_id, attribute, value FROM described WHERE is_repeated
        QUALIFY rank = min(rank) OVER (PARTITION BY portal, item_id, attribute);
    """)
    _resolve_aliases(db)


def _resolve_aliases(db: duckdb.DuckDBPyConnection) -> None:
    """Points reviews that name their item by an unambiguous alias at the item's id."""
    db.execute("""
        CREATE TEMP TABLE aliases AS
        SELECT portal, alias, min(item_id) AS real_id FROM merged_items AS item
        WHERE alias IS NOT NULL
            AND NOT EXISTS (FROM merged_items WHERE portal = item.portal AND item_id = item.alias)
        GROUP BY ALL HAVING count(*) = 1
    """)
    if count(db, "aliases"):
        db.execute("""
            ALTER VIEW read_reviews RENAME TO reviews_by_alias;
            CREATE TEMP VIEW read_reviews AS
            SELECT review.* REPLACE (coalesce(real_id, item_id) AS item_id)
            FROM reviews_by_alias AS review
            LEFT JOIN aliases ON aliases.portal = review.portal AND alias = item_id;
        """)
