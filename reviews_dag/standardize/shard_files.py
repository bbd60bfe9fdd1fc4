"""The Parquet files of one dump's shard, written in parts so that memory stays flat."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reviews_dag.settings import Settings
from reviews_dag.standardize.cleaning.dates import TIMESTAMP
from reviews_dag.storage.views import connect

Kind = Literal["reviews", "items", "attributes", "rejects"]

LONG_TEXT_BYTES = 100
ASPECT_RATINGS = pa.list_(pa.struct([("aspect", pa.string()), ("rating", pa.float64())]))
_TEXT = pa.string()
_ORIGIN = [("record", pa.int64()), ("file", _TEXT), ("line", pa.int64())]
SCHEMAS: dict[Kind, pa.Schema] = {
    "reviews": pa.schema(
        [
            *_ORIGIN,
            *((name, _TEXT) for name in ("review_id", "user_id", "item_id")),
            ("rating", pa.float64()),
            ("reviewed_at", TIMESTAMP),
            ("title", _TEXT),
            ("text", _TEXT),
            ("aspect_ratings", ASPECT_RATINGS),
        ]
    ),
    "items": pa.schema(
        [
            *_ORIGIN,
            ("is_listed", pa.bool_()),
            *((name, _TEXT) for name in ("item_id", "name", "address", "postal_code", "phone")),
            ("latitude", pa.float64()),
            ("longitude", pa.float64()),
            *((name, _TEXT) for name in ("city", "region", "parent_id")),
            ("is_closed", pa.bool_()),
            ("alias", _TEXT),
        ]
    ),
    "attributes": pa.schema([("record", pa.int64()), ("attribute", _TEXT), ("value", _TEXT)]),
    "rejects": pa.schema([*_ORIGIN[1:], ("kind", _TEXT), ("reason", _TEXT), ("raw", _TEXT)]),
}

_PART_BYTES = 24 * 2**20
_TEXT_START_BYTES = 40
# Ids and split groups use MD5, which no upgrade changes; hash() only compares within one run.
_REVIEW_KEYS = f"""
    SELECT
        coalesce(review_id, left(md5(concat(
            item_id, '|', user_id, '|', epoch_us(reviewed_at),
            CASE WHEN user_id IS NULL THEN concat('|', rating, '|', title, '|', text) END,
            -- Anonymous stars without words cannot be told from repeats, so all of them count.
            CASE WHEN coalesce(user_id, title, text) IS NULL THEN concat('|', record) END
        )), 20)) AS final_id,
        review_id IS NULL AS id_is_made,
        coalesce(strlen(text) >= {LONG_TEXT_BYTES}, false) AS is_long,
        hash(user_id, reviewed_at, rating, coalesce(text, title)) AS content_hash,
        unhex(CASE
            WHEN is_long THEN md5(text_start)
            WHEN reviewed_at IS NULL AND text IS NULL THEN md5(final_id)
            ELSE md5(concat(user_id, '|', epoch_us(reviewed_at), '|', text))
        END) AS group_digest
    FROM part
"""


@dataclass
class ShardFiles:
    """`first_record` starts the numbers that tell this dump's records from all others."""

    folder: Path
    first_record: int
    compress: bool = False
    _numbered: int = 0
    _waiting: dict[Kind, list[pa.Table]] = field(default_factory=dict)
    _waiting_bytes: dict[Kind, int] = field(default_factory=dict)
    _parts: int = 0

    def number(self, count: int) -> int:
        """Reserves numbers for that many records, and gives the first."""
        self._numbered += count
        return self.first_record + self._numbered - count

    def add(self, kind: Kind, rows: pa.Table) -> None:
        if not len(rows):
            return
        self._waiting.setdefault(kind, []).append(rows)
        self._waiting_bytes[kind] = self._waiting_bytes.get(kind, 0) + rows.nbytes
        if self._waiting_bytes[kind] >= _PART_BYTES:
            self._write(kind)

    def add_rows(self, kind: Kind, rows: list[tuple[object, ...]]) -> None:
        if rows:
            self.add(kind, pa.table(list(zip(*rows, strict=True)), schema=SCHEMAS[kind]))

    def close(self) -> None:
        for kind in list(self._waiting):
            self._write(kind)

    def _write(self, kind: Kind) -> None:
        rows = pa.concat_tables(self._waiting.pop(kind))
        del self._waiting_bytes[kind]
        self._parts += 1
        pq.write_table(
            with_review_keys(rows) if kind == "reviews" else rows,
            self.folder / f"{kind}-{self._parts:06}.parquet",
            compression="zstd" if self.compress else "none",
            use_dictionary=["file", "attribute", "kind", "reason", "rating"],
            write_statistics=["record"],
        )


def with_review_keys(reviews: pa.Table) -> pa.Table:
    """Adds made ids, and the hashes by which the merge finds copies without reading any text."""
    # A long text is known by its start and its length, which is far cheaper than hashing it all.
    text = reviews["text"].cast(pa.binary())
    pieces = pc.binary_slice(text, 0, _TEXT_START_BYTES), pc.binary_length(text).cast(pa.string())
    start = pc.binary_join_element_wise(pieces[0], pieces[1].cast(pa.binary()), b"|")
    with _database().cursor() as db:
        db.register("part", reviews.append_column("text_start", start))
        keys = db.sql(_REVIEW_KEYS).to_arrow_table()
    digests = keys["group_digest"].cast(pa.binary(16)).combine_chunks()
    groups = np.frombuffer(digests.buffers()[1] or b"", "<u8", 2 * len(digests))[::2]
    reviews = reviews.drop_columns("review_id").append_column("review_id", keys["final_id"])
    for name in ("id_is_made", "is_long", "content_hash"):
        reviews = reviews.append_column(name, keys[name])
    return reviews.append_column("split_group", pa.array(groups))


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return connect(Settings(cores=1))
