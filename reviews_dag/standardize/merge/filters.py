"""Applies the filters of reviews.toml. What they leave out is listed in `dropped`."""

from collections.abc import Callable
from datetime import date

import duckdb

from reviews_dag.errors import UserError
from reviews_dag.sql import literal
from reviews_dag.standardize.merge.records import Cause, count
from reviews_dag.standardize.options import Filters

CATEGORIES = "SELECT portal, item_id, value FROM merged_attributes WHERE attribute = 'category'"
_CITIES = "SELECT portal, item_id, city AS value FROM merged_items WHERE city IS NOT NULL"


def filter_by_item_and_date(
    db: duckdb.DuckDBPyConnection, filters: Filters, note: Callable[[str], None]
) -> None:
    for cause, wanted, values in (
        (Cause.CATEGORY, filters.categories, CATEGORIES),
        (Cause.CITY, filters.cities, _CITIES),
    ):
        if wanted:
            _keep_items_with(db, cause, wanted, values, note)
    if filters.since or filters.until:
        first, last = literal(filters.since or date.min), literal(filters.until or date.max)
        db.execute(f"""
            INSERT INTO dropped SELECT record, {Cause.DATE.sql} FROM kept_reviews
            WHERE reviewed_at IS NULL OR reviewed_at::DATE NOT BETWEEN {first} AND {last}
        """)


def filter_by_counts(db: duckdb.DuckDBPyConnection, filters: Filters) -> None:
    """Repeats until both minimums hold at once, since each removal lowers the other's counts."""
    minimums = [
        (cause, column, least)
        for cause, column, least in (
            (Cause.FEW_BY_USER, "user_id", filters.min_reviews_per_user),
            (Cause.FEW_OF_ITEM, "item_id", filters.min_reviews_per_item),
        )
        if least > 1
    ]
    before = -1
    while minimums and before != (before := count(db, "dropped")):
        for cause, column, least in minimums:
            db.execute(f"""
                INSERT INTO dropped SELECT record, {cause.sql} FROM kept_reviews ANTI JOIN (
                    SELECT portal, {column} FROM kept_reviews
                    GROUP BY ALL HAVING count(*) >= {least}
                ) USING (portal, {column})
            """)
    if filters.min_reviews_per_item:
        # A portal without any reviews is a catalogue to link with, and stays whole.
        _drop_items(db, Cause.FEW_OF_ITEM, "kept_reviews", "SELECT portal FROM read_reviews")


def _keep_items_with(
    db: duckdb.DuckDBPyConnection,
    cause: Cause,
    wanted: tuple[str, ...],
    values: str,
    note: Callable[[str], None],
) -> None:
    what = cause.name.lower()
    listed = ", ".join(f"lower({literal(value.strip())})" for value in wanted)
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE matching AS FROM ({values}) WHERE lower(value) IN ({listed});
        CREATE OR REPLACE TEMP TABLE filterable AS SELECT DISTINCT portal FROM ({values});
    """)
    if not count(db, "matching"):
        common = db.sql(
            f"SELECT value FROM ({values}) GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 8"
        )
        seen = ", ".join(value for (value,) in common.fetchall()) or "none at all"
        raise UserError(
            f"No item has the {what} {' or '.join(wanted)}. The most common are: {seen}."
        )
    unfiltered = db.sql("""
        SELECT portal FROM merged_items UNION SELECT portal FROM read_reviews
        EXCEPT FROM filterable ORDER BY 1
    """)
    for (portal,) in unfiltered.fetchall():
        note(f"No item of {portal} has a {what}, so that filter leaves the portal whole.")
    db.execute(f"""
        INSERT INTO dropped SELECT record, {cause.sql}
        FROM kept_reviews ANTI JOIN matching USING (portal, item_id)
        WHERE portal IN (FROM filterable)
    """)
    _drop_items(db, cause, "matching", "FROM filterable")


def _drop_items(db: duckdb.DuckDBPyConnection, cause: Cause, keep: str, portals: str) -> None:
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE unwanted AS SELECT portal, item_id
        FROM merged_items ANTI JOIN {keep} USING (portal, item_id) WHERE portal IN ({portals});
        INSERT INTO dropped SELECT record, {cause.sql}
        FROM ranked_items SEMI JOIN unwanted USING (portal, item_id) WHERE is_listed AND rank = 1;
        DELETE FROM merged_items
        WHERE (portal, item_id) IN (SELECT (portal, item_id) FROM unwanted);
    """)
