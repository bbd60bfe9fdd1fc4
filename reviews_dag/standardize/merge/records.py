"""Views over all shards of a market, and the list of the records that the merge drops."""

from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path

import duckdb

from reviews_dag.sql import literal, parquet_scan
from reviews_dag.standardize.shard_files import SCHEMAS, with_review_keys


class Cause(Enum):
    """Why a sound record is dropped. Its reason in `rejects`, which starts with its kind."""

    REPEAT = "duplicate: exact repeat"
    COPY = "duplicate: copy under another item"
    EDITED = "duplicate: replaced by an edited version"
    SAME_ITEM = "duplicate: merged into the item's other record"
    CATEGORY = "filtered: category"
    CITY = "filtered: city"
    DATE = "filtered: date"
    FEW_BY_USER = "filtered: too few reviews by the user"
    FEW_OF_ITEM = "filtered: too few reviews of the item"

    @property
    def sql(self) -> str:
        return f"{literal(self.value)}::cause"


def open_shards(db: duckdb.DuckDBPyConnection, shards: Mapping[str, Sequence[Path]]) -> None:
    """Given each portal's shard folders, creates `read_reviews`, `read_items`, `read_attributes`
    and `read_rejects`, the table `dropped`, and `kept_reviews` for what is not in it."""
    for kind, schema in SCHEMAS.items():
        selects = [
            f"SELECT {literal(portal)} AS portal, * FROM {parquet_scan(files)}"
            for portal, folders in shards.items()
            if (files := [f for folder in folders for f in sorted(folder.glob(f"{kind}-*"))])
        ]
        if not selects:
            empty = schema.empty_table()
            db.register(f"no_{kind}", with_review_keys(empty) if kind == "reviews" else empty)
            selects = [f"SELECT '' AS portal, * FROM no_{kind}"]
        db.execute(f"CREATE TEMP VIEW read_{kind} AS {' UNION ALL '.join(selects)}")
    db.execute(f"""
        CREATE TYPE cause AS ENUM ({", ".join(literal(cause.value) for cause in Cause)});
        CREATE TEMP TABLE dropped (record BIGINT, cause cause);
        CREATE TEMP VIEW kept_reviews AS FROM read_reviews ANTI JOIN dropped USING (record);
    """)


def count(db: duckdb.DuckDBPyConnection, rows: str) -> int:
    """The number of rows of a FROM clause."""
    return int(db.sql(f"SELECT count(*) FROM {rows}").fetchall()[0][0])
