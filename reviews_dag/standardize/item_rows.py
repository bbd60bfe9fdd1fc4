"""Cleans the items of one file, and adds them and their attributes to its shard."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa

from reviews_dag.standardize import limits
from reviews_dag.standardize.cleaning.attributes import attribute_pairs, clean_label, clean_name
from reviews_dag.standardize.cleaning.values import clean_code, clean_id, clean_position
from reviews_dag.standardize.fields import MalformedError
from reviews_dag.standardize.model import Item, Source
from reviews_dag.standardize.shard_files import SCHEMAS, ShardFiles
from reviews_dag.standardize.syntax.batch import Malformed
from reviews_dag.standardize.tally import Tally

NO_ITEM = "item id missing"

_ITEMS_REMEMBERED = 200_000
_BAD_POSITIONS = "Some coordinates are not degrees on the globe, and were left empty."


class ItemRows:
    def __init__(self, source: Source, shard: ShardFiles, tally: Tally) -> None:
        self._source, self._shard, self._tally = source, shard, tally
        self._implied: set[str | None] = set()
        self._rows: list[tuple[object, ...]] = []
        self._pairs: list[tuple[str, str]] = []
        self._pair_counts: dict[int, int] = {}

    def add(self, item: Item, line: int, raw: Callable[[], str]) -> None:
        """An item that has a record of its own."""
        try:
            self._append(item, line)
        except (MalformedError, RecursionError) as error:
            self._tally.malformed(Malformed(line, cause_of(error), raw()))
        else:
            self._tally.records += 1

    def imply(self, item: Item) -> None:
        """An item that a review describes; of the many that do, the first counts."""
        if item.item_id in self._implied:
            return
        if len(self._implied) >= _ITEMS_REMEMBERED:
            self._implied.clear()
        self._implied.add(item.item_id)
        with suppress(MalformedError, RecursionError):
            self._append(item, None)

    def flush(self) -> None:
        self._shard.add_rows("items", self._rows)
        if self._pairs:
            records = np.repeat(list(self._pair_counts), list(self._pair_counts.values()))
            columns = [records, [name for name, _ in self._pairs], [v for _, v in self._pairs]]
            self._shard.add("attributes", pa.table(columns, schema=SCHEMAS["attributes"]))
        self._rows, self._pairs, self._pair_counts = [], [], {}

    def _append(self, item: Item, line: int | None) -> None:
        if (item_id := clean_id(item.item_id)) is None:
            raise MalformedError(NO_ITEM)
        name = clean_name(item.name)
        if name is None and item_id.lower() == "total":
            raise MalformedError("a row of totals")
        pairs = attribute_pairs(item.category, item.attributes)
        try:
            position = clean_position(item.latitude, item.longitude)
        except ValueError:
            position, self._tally.note = None, _BAD_POSITIONS
        record = self._shard.number(1)
        origin = (record, self._source.name, line, line is not None)
        details = (
            clean_label(item.address),
            clean_code(clean_label(item.postal_code)),
            clean_code(clean_label(item.phone)),
            *(position or (None, None)),
            clean_label(item.city),
            clean_label(item.region),
            clean_id(item.parent_id),
            item.is_closed,
            clean_id(item.alias),
        )
        self._rows.append((*origin, item_id, name, *details))
        self._pairs += pairs
        self._pair_counts[record] = len(pairs)


def cause_of(error: Exception) -> str:
    return limits.RECORD_TOO_DEEP if isinstance(error, RecursionError) else str(error)
