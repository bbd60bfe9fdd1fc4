"""Reads a market's tables into `Ratings`.

Every query that touches stars or text goes through the condition that the caller gives, so a
model cannot see a review that the condition leaves out.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from reviews_dag.shared_tables import NET_SENTIMENT, PRIMARY
from reviews_dag.train.areas import read_areas
from reviews_dag.train.arrays import Sparse, tally
from reviews_dag.train.attributes import encode_attributes
from reviews_dag.train.ratings import NEGATIVE, NEUTRAL, POSITIVE, Catalogue, Index, Ratings

# For each item of the primary portal, itself and what it is linked to on the other portals.
_LISTINGS = f"""(
    SELECT portal, item_id, item_id AS primary_id FROM items WHERE {PRIMARY}
    UNION ALL
    SELECT other.portal, other.item_id, own.item_id
    FROM (FROM entities WHERE {PRIMARY}) own JOIN entities other USING (entity_id)
    WHERE other.portal <> own.portal
)"""

ALL_ROWS = "true"

_ASPECTS = 120
_REVIEWS_WITH_WORDS = 30_000
_WORD_COLUMNS = 2**15
_CHARACTERS_READ = 1_500


def listed_reviews(condition: str = ALL_ROWS) -> str:
    """The common table `listed`: reviews of any portal, under the primary portal's item ids.

    It is materialized because DuckDB may otherwise join mentions to items on the portal alone.
    """
    return f"""listed AS MATERIALIZED (
        SELECT portal, review_id, primary_id AS item_id, rating, reviewed_at, split_group
        FROM (FROM reviews WHERE {condition}) JOIN {_LISTINGS} USING (portal, item_id)
    )"""


def read_ratings(db: DuckDBPyConnection, condition: str, index: Index | None = None) -> Ratings:
    """The primary portal's reviews that meet the SQL condition.

    With `index`, users, items and aspects are numbered as a fitted model numbers them.
    """
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE chosen AS
        SELECT (row_number() OVER (ORDER BY user_id, reviewed_at, review_id) - 1)::INT AS row,
               portal, review_id, user_id, item_id, rating, split_group,
               coalesce(epoch(reviewed_at) / 86400, 'nan')::DOUBLE AS days,
               strlen(text) AS length
        FROM reviews WHERE {PRIMARY} AND ({condition}) ORDER BY row
    """)
    index = index or _read_index(db, condition)
    rows = db.sql("""
        SELECT user_id, item_id, rating, days, split_group FROM chosen ORDER BY row
    """).to_arrow_table()
    aspects = pa.array(index.aspects, pa.string())
    db.register("modelled", pa.table({"aspect": aspects, "position": np.arange(len(aspects))}))
    ratings = Ratings(
        index=index,
        catalogue=_read_catalogue(db, condition, index),
        users=index.users(rows["user_id"]),
        items=index.items(rows["item_id"]),
        stars=np.array(rows["rating"], np.float64),
        days=np.array(rows["days"], np.float64),
        groups=np.array(rows["split_group"], np.uint64),
        tone=_read_tone(db),
        aspects=_matrix(
            db,
            f"""SELECT row, position, ({NEUTRAL} + {NET_SENTIMENT})::TINYINT AS value
                FROM mentions JOIN chosen USING (portal, review_id) JOIN modelled USING (aspect)
                WHERE kind = 'aspect' GROUP BY ALL""",
            (len(rows), len(aspects)),
        ),
        words=_read_words(db, len(rows)),
    )
    db.execute("DROP TABLE chosen")
    db.unregister("modelled")
    return ratings


def _read_index(db: DuckDBPyConnection, condition: str) -> Index:
    def ids(query: str) -> pa.Array:
        return db.sql(query).to_arrow_table().column(0).cast(pa.string()).combine_chunks()

    aspects = db.sql(f"""
        WITH {listed_reviews(condition)}
        SELECT aspect FROM mentions SEMI JOIN listed USING (portal, review_id)
        WHERE kind = 'aspect' AND aspect IS NOT NULL
        GROUP BY aspect ORDER BY count(*) DESC, aspect LIMIT {_ASPECTS}
    """).fetchall()
    return Index(
        user_ids=ids("SELECT DISTINCT user_id FROM chosen WHERE user_id IS NOT NULL ORDER BY 1"),
        item_ids=ids(f"SELECT item_id FROM items WHERE {PRIMARY} ORDER BY 1"),
        aspects=tuple(aspect for (aspect,) in aspects),
    )


def _matrix(db: DuckDBPyConnection, query: str, shape: tuple[int, int]) -> Sparse:
    cells: Any = db.sql(f"SELECT row::INT AS row, position::INT AS position, value FROM ({query})")
    cells = cells.fetchnumpy()
    return tally(cells["row"], cells["position"], shape, cells["value"])


def _read_tone(db: DuckDBPyConnection) -> np.typing.NDArray[np.float32]:
    # Whole numbers add up alike in any order, as floating-point numbers do not.
    tone = db.sql("""
        WITH scored AS (
            SELECT row, avg(round(score * 1000)::INT) / 1000 AS sentiment,
                   avg((sentiment = 'negative')::INT) AS complaints
            FROM extracted_sentences JOIN chosen USING (portal, review_id) GROUP BY row
        )
        SELECT coalesce(sentiment, 'nan')::FLOAT AS sentiment,
               coalesce(complaints, 'nan')::FLOAT AS complaints,
               coalesce(ln(1 + length), 'nan')::FLOAT AS length
        FROM chosen LEFT JOIN scored USING (row) ORDER BY row
    """).fetchnumpy()
    return np.column_stack([np.asarray(column, np.float32) for column in tone.values()])


def _read_words(db: DuckDBPyConnection, rows: int) -> Sparse:
    """Of a bounded number of reviews, spread evenly over the items."""
    return _matrix(
        db,
        f"""WITH sampled AS MATERIALIZED (
                SELECT row, portal, review_id FROM chosen WHERE length > 0
                ORDER BY row_number() OVER (PARTITION BY item_id ORDER BY split_group, row), row
                LIMIT {_REVIEWS_WITH_WORDS}
            ), split AS (
                SELECT row, unnest(list_distinct(regexp_extract_all(
                    lower(left(concat_ws(' ', title, text), {_CHARACTERS_READ})), '[a-z'']+|[!?]'
                ))) AS word
                FROM reviews JOIN sampled USING (portal, review_id)
            )
            SELECT row, hash(word) % {_WORD_COLUMNS} AS position, 1::TINYINT AS value FROM split""",
        (rows, _WORD_COLUMNS),
    )


def _read_catalogue(db: DuckDBPyConnection, condition: str, index: Index) -> Catalogue:
    attributes, numbers = encode_attributes(
        db.sql(
            f"SELECT item_id, attribute, value FROM item_attributes WHERE {PRIMARY}"
        ).to_arrow_table(),
        index,
    )
    listed = db.sql(f"""
        SELECT item_id, coalesce(is_closed, false) AS is_closed,
               dense_rank() OVER (ORDER BY entity_id) AS entity
        FROM (FROM items WHERE {PRIMARY}) JOIN entities USING (portal, item_id) ORDER BY item_id
    """).to_arrow_table()
    areas, closed = np.full(index.shape[1], -1, np.int32), np.zeros(index.shape[1], bool)
    rows = index.items(listed["item_id"])
    areas[rows], closed[rows] = read_areas(db), np.array(listed["is_closed"], bool)
    entities = np.zeros(index.shape[1], np.int32)
    entities[rows] = listed["entity"]
    outside = _read_outside_opinions(db, condition)
    items, aspects = index.items(outside["item_id"]), np.array(outside["position"], np.int32)
    sentiments = np.array(outside["sentiment"], np.int8)
    shape = (index.shape[1], len(index.aspects))
    return Catalogue(
        attributes=attributes,
        numbers=numbers,
        areas=areas,
        entities=entities,
        closed=closed,
        outside_reviews=np.bincount(items[np.array(outside["is_first"], bool)], minlength=shape[0]),
        outside_mentions=tally(items, aspects, shape),
        outside_positive=tally(items, aspects, shape, 1.0 * (sentiments == POSITIVE)),
        outside_negative=tally(items, aspects, shape, 1.0 * (sentiments == NEGATIVE)),
    )


def _read_outside_opinions(db: DuckDBPyConnection, condition: str) -> pa.Table:
    """One row per review on a linked portal and aspect; `is_first` marks one row of each review."""
    return db.sql(f"""
        WITH {listed_reviews(f"NOT {PRIMARY} AND ({condition})")}
        SELECT item_id, position::INT AS position, {NEUTRAL} + {NET_SENTIMENT} AS sentiment,
               row_number() OVER (PARTITION BY item_id, portal, review_id) = 1 AS is_first
        FROM listed JOIN mentions USING (portal, review_id) JOIN modelled USING (aspect)
        WHERE kind = 'aspect' GROUP BY item_id, portal, review_id, position
    """).to_arrow_table()
