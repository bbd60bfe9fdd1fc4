"""Lays DataFrames or Arrow tables out as a market's tables, so that no workspace is needed."""

from typing import Any

import duckdb
import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.train.ratings import Ratings, as_ids
from reviews_dag.train.reading import ALL_ROWS, read_ratings

_PORTAL = "'frames'"
_TEXT = "VARCHAR"
# For each table: the columns that must be given, then those that may be.
_COLUMNS: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "reviews": (
        {"item_id": _TEXT, "rating": "DOUBLE"},
        {
            **dict.fromkeys(("user_id", "review_id", "title", "text"), _TEXT),
            "reviewed_at": "TIMESTAMP",
            "split_group": "UBIGINT",
        },
    ),
    "items": (
        {"item_id": _TEXT},
        {
            **dict.fromkeys(("name", "address", "city", "region"), _TEXT),
            **dict.fromkeys(("latitude", "longitude"), "DOUBLE"),
            "is_closed": "BOOLEAN",
        },
    ),
    "attributes": (dict.fromkeys(("item_id", "attribute", "value"), _TEXT), {}),
    "mentions": (
        dict.fromkeys(("review_id", "aspect", "polarity"), _TEXT),
        {
            **dict.fromkeys(("kind", "term", "category", "opinion"), _TEXT),
            **dict.fromkeys(("sentence_index", "sentence_start", "sentence_end"), "INTEGER"),
        },
    ),
    "vocabulary": (
        {"aspect": _TEXT, "user_controls": "BOOLEAN", "management_controls": "BOOLEAN"},
        {"kind": _TEXT, "category": _TEXT},
    ),
}

_TABLES = f"""
CREATE TABLE profile AS SELECT {_PORTAL} AS primary_portal;
CREATE TABLE reviews AS
    WITH named AS (
        SELECT * REPLACE (coalesce(review_id, concat_ws(' ', user_id, item_id, row_number() OVER (
            PARTITION BY user_id, item_id ORDER BY reviewed_at, rating, text
        ))) AS review_id) FROM given_reviews
    )
    SELECT {_PORTAL} AS portal, * REPLACE (coalesce(split_group, hash(review_id)) AS split_group)
    FROM named;
CREATE TABLE items AS
    SELECT {_PORTAL} AS portal, * FROM given_items
    FULL JOIN (SELECT item_id FROM reviews UNION SELECT item_id FROM given_attributes)
    USING (item_id);
CREATE TABLE item_attributes AS
    SELECT {_PORTAL} AS portal, *, 'source' AS origin FROM given_attributes;
CREATE TABLE entities AS SELECT portal, item_id, item_id AS entity_id FROM items;
CREATE TABLE mentions AS
    SELECT {_PORTAL} AS portal, * REPLACE (coalesce(kind, 'aspect') AS kind) FROM given_mentions;
CREATE TABLE extracted_sentences (
    portal VARCHAR, review_id VARCHAR, sentence_index INTEGER, sentiment VARCHAR, score DOUBLE
);
CREATE TABLE vocabulary AS
    SELECT * REPLACE (coalesce(kind, 'aspect') AS kind) FROM given_vocabulary
    UNION ALL BY NAME
    SELECT kind, aspect, min(category) AS category, true AS user_controls,
           true AS management_controls
    FROM mentions WHERE aspect NOT IN (SELECT aspect FROM given_vocabulary) GROUP BY kind, aspect;
"""

_FAULTS = {
    "Every review needs an item_id and a rating from 0 to 5": """
        FROM reviews WHERE item_id IS NULL OR NOT coalesce(rating BETWEEN 0 AND 5, false)""",
    "A review_id may occur only once in reviews": "FROM reviews QUALIFY count(*) OVER "
    "(PARTITION BY review_id) > 1",
    "Every row of items needs an item_id of its own": "FROM items QUALIFY item_id IS NULL OR "
    "count(*) OVER (PARTITION BY item_id) > 1",
    "A mention's polarity is negative, neutral or positive": """
        FROM mentions WHERE coalesce(polarity, '') NOT IN ('negative', 'neutral', 'positive')""",
    "An aspect may occur only once in the vocabulary": "FROM vocabulary QUALIFY count(*) OVER "
    "(PARTITION BY kind, aspect) > 1",
    "Every mention needs the review_id of a review": "FROM mentions ANTI JOIN reviews "
    "USING (review_id)",
}


def frames_database(
    reviews: Any,
    items: Any = None,
    attributes: Any = None,
    mentions: Any = None,
    vocabulary: Any = None,
) -> duckdb.DuckDBPyConnection:
    """The frames have the columns of the tables of the same names; most may be left out."""
    db = duckdb.connect()
    db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    frames = (reviews, items, attributes, mentions, vocabulary)
    for name, frame in zip(_COLUMNS, frames, strict=True):
        _load(db, name, frame)
    db.execute(_TABLES)
    for name in _COLUMNS:
        db.execute(f"DROP TABLE given_{name}")
    if not len(db.table("reviews")):
        raise UserError("There are no reviews to learn from.")
    for rule, offenders in _FAULTS.items():
        if broken := len(db.sql(offenders)):
            raise UserError(f"{rule}; {broken:,} of the rows break this rule.")
    return db


def as_table(frame: Any) -> pa.Table:
    """Where pandas has read numbers and text into one column, its objects all become text."""
    try:
        return pa.table(frame)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        if not hasattr(frame, "select_dtypes"):
            raise UserError(f"The columns do not make a table: {error}") from error
        return pa.table(frame.astype(dict.fromkeys(frame.select_dtypes("object"), "string")))


def _with_text_ids(frame: Any) -> pa.Table:
    table = as_table(frame)
    for place, field in enumerate(table.schema):
        if field.name.endswith("_id") and pa.types.is_floating(field.type):
            table = table.set_column(place, field.name, as_ids(table.column(place)))
    return table


def _load(db: duckdb.DuckDBPyConnection, name: str, frame: Any) -> None:
    required, optional = _COLUMNS[name]
    source = _with_text_ids({column: [] for column in required} if frame is None else frame)
    if missing := [column for column in required if column not in source.column_names]:
        raise UserError(f"The {name} need the columns {', '.join(missing)}.")
    columns = ", ".join(
        f"{column if column in source.column_names else 'NULL'}::{kind} AS {column}"
        for column, kind in (required | optional).items()
    )
    try:
        db.from_arrow(source).project(columns).to_table(f"given_{name}")
    except duckdb.ConversionException as error:
        raise UserError(f"The {name} hold a value of the wrong kind: {error}") from error


def ratings_from_frames(
    reviews: Any, items: Any = None, attributes: Any = None, mentions: Any = None
) -> Ratings:
    """All the reviews, ready for `tune` and `fit_model`. Attributes may have a `weight`."""
    with frames_database(reviews, items, attributes, mentions) as db:
        ratings = read_ratings(db, ALL_ROWS)
    return ratings if attributes is None else ratings.with_attributes(_with_text_ids(attributes))
