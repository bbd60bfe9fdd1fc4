"""Small query results, as the templates take them."""

from typing import Any

import duckdb

Row = dict[str, Any]

# Some dumps name no items.
ITEM_NAME = "coalesce(nullif(items.name, ''), 'Item ' || items.item_id)"


def rows(db: duckdb.DuckDBPyConnection, query: str) -> list[Row]:
    found: list[Row] = db.sql(query).to_arrow_table().to_pylist()
    return found
