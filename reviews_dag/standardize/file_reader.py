"""Reads the records of one recognised file into its shard, and accounts for each of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.errors import UserError
from reviews_dag.standardize.cleaning import dates, ratings
from reviews_dag.standardize.cleaning.text import clean_texts
from reviews_dag.standardize.cleaning.users import user_ids
from reviews_dag.standardize.cleaning.values import clean_ids
from reviews_dag.standardize.fields import MalformedError, Record
from reviews_dag.standardize.item_rows import NO_ITEM, ItemRows, cause_of
from reviews_dag.standardize.model import Format, Item, Reader, Review, Source
from reviews_dag.standardize.shard_files import ASPECT_RATINGS, SCHEMAS, ShardFiles
from reviews_dag.standardize.syntax.batch import Batch, Lines, Malformed, as_json, text_array
from reviews_dag.standardize.tally import Tally
from reviews_dag.standardize.usual_names import ITEM_NAMES, holds_ids_or_names

_REVIEW_ROLES = (
    "review_id",
    "user_id",
    "user_name",
    "item_id",
    "rating",
    "reviewed_at",
    "title",
    "text",
)


@dataclass
class _Reviews:
    """Reviews as columns of text, before cleaning."""

    columns: dict[str, pa.Array]
    lines: Lines
    raw: Callable[[int], str]
    aspect_ratings: pa.Array | None = None
    ids_may_be_names: bool = False

    def __getitem__(self, role: str) -> pa.Array:
        return self.columns.get(role) or pa.nulls(len(self.lines), pa.string())


class FileReader:
    def __init__(self, format: Format, source: Source, shard: ShardFiles, tally: Tally) -> None:
        self._format, self._source, self._shard, self._tally = format, source, shard, tally
        declared = source.options.rating_scale
        self._scale = ratings.Scale(*declared or format.scale, () if declared else format.no_rating)
        self._dates = dates.DateReader(source.options.date_order)
        self._items = ItemRows(source, shard, tally)
        self._has_item_column = False

    def read(self, batch: Batch) -> None:
        if not len(batch.lines):
            return
        if self._format.read:
            self._read_records(batch, self._format.read)
        else:
            self._read_columns(batch)
        self._items.flush()

    def _read_columns(self, batch: Batch) -> None:
        found = self._format.columns_in(batch.fields, self._source)
        columns: dict[str, pa.Array] = {
            role: pc.coalesce(*map(clean_ids, map(batch.column, paths)))
            if len(paths) > 1
            else batch.column(paths[0])
            for role, paths in found.items()
            if paths
        }
        if "item_id" not in columns and not self._has_item_column:
            item = self._source.options.item or self._source.stem
            columns["item_id"] = pa.repeat(item, len(batch.lines))
            self._tally.note = f"It has no item column, so its reviews are of one item, {item}."
        else:
            self._has_item_column = True
        may_be_names = any(holds_ids_or_names(p, self._source) for p in found.get("user_id", []))
        self._add_reviews(_Reviews(columns, batch.lines, batch.raw, None, may_be_names))
        about_items = {role: columns[role] for role in ITEM_NAMES if role in columns}
        if len(about_items) > 1 and "item_id" in about_items:
            distinct = pa.table(about_items).group_by(list(about_items), use_threads=False)
            for row in distinct.aggregate([]).to_pylist():
                self._items.imply(Item(**row))

    def _read_records(self, batch: Batch, read: Reader) -> None:
        reviews: list[Review] = []
        origins: list[int] = []
        nested: set[int] = set()
        for index, values in enumerate(batch.records):
            line = int(batch.lines[index])
            try:
                results = list(read(Record(values), self._source))
            except (MalformedError, RecursionError) as error:
                self._tally.malformed(Malformed(line, cause_of(error), batch.raw(index)))
                continue
            if len(results) > 1:
                nested.add(index)
            for result in results:
                if isinstance(result, Item):
                    self._items.add(result, line, partial(batch.raw, index))
                    continue
                reviews.append(result)
                origins.append(index)
                if result.item:
                    self._items.imply(result.item)

        def raw(row: int) -> str:
            """A review that shares its record with others is shown alone."""
            return as_json(reviews[row]) if origins[row] in nested else batch.raw(origins[row])

        if reviews:
            columns = {
                role: text_array([getattr(r, role) for r in reviews]) for role in _REVIEW_ROLES
            }
            aspects = [
                ratings.clean_aspect_ratings(r.aspect_ratings, self._scale)
                if r.aspect_ratings
                else None
                for r in reviews
            ]
            lines = [batch.lines[index] for index in origins]
            self._add_reviews(_Reviews(columns, lines, raw, pa.array(aspects, ASPECT_RATINGS)))

    def _add_reviews(self, reviews: _Reviews) -> None:
        count = len(reviews.lines)
        item_ids = clean_ids(reviews["item_id"])
        stars, rating_faults = ratings.clean_ratings(reviews["rating"], self._scale)
        times, is_unreadable = self._read_dates(reviews)
        first = self._shard.number(count)
        columns = [
            np.arange(first, first + count),
            pa.repeat(self._source.name, count),
            np.asarray(reviews.lines, np.int64),
            clean_ids(reviews["review_id"]),
            user_ids(reviews["user_id"], reviews["user_name"], reviews.ids_may_be_names),
            item_ids,
            stars,
            times,
            clean_texts(reviews["title"]),
            clean_texts(reviews["text"]),
            reviews.aspect_ratings or pa.nulls(count, ASPECT_RATINGS),
        ]
        table = pa.table(columns, schema=SCHEMAS["reviews"])
        faults = pc.coalesce(
            pc.if_else(item_ids.is_null(), NO_ITEM, None),
            rating_faults,
            pc.if_else(is_unreadable, dates.UNREADABLE, None),
        )
        if faults.null_count < count:
            table = table.filter(faults.is_null())
            for row in np.flatnonzero(faults.is_valid()).tolist():
                fault = Malformed(int(reviews.lines[row]), faults[row].as_py(), reviews.raw(row))
                if fault.reason in (ratings.MISSING, ratings.OFF_SCALE):
                    self._tally.unrated(fault, reviews["rating"][row].as_py())
                else:
                    self._tally.malformed(fault)
        self._tally.records += len(table)
        self._shard.add("reviews", table)

    def _read_dates(self, reviews: _Reviews) -> tuple[pa.Array, pa.Array]:
        try:
            return self._dates.read(reviews["reviewed_at"])
        except dates.AmbiguousDateError as error:
            row = pc.index(clean_ids(reviews["reviewed_at"]), str(error)).as_py()
            raise UserError(
                f"{self._source.name}, line {reviews.lines[row]}: the date {error} may have its "
                'day or its month first. Set date_order = "day_first" or "month_first" for the '
                "portal in reviews.toml."
            ) from error
