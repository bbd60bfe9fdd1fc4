"""What every syntax reader yields: batches of records, and the records that it cannot parse."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.standardize.fields import FieldPath, Fields, as_text, fields_of

RECORDS_PER_BATCH = 10_000
_SMALL_NUMBER = 100
NOT_UTF8 = "not UTF-8: save the file as UTF-8, or set `encoding` for the portal"

Lines = Sequence[int] | np.typing.NDArray[np.int64]


class UnreadableError(Exception):
    """Nothing more can be read from a file; the message is the cause."""


@dataclass(frozen=True)
class Malformed:
    line: int
    reason: str
    raw: str


class Batch(Protocol):
    """Consecutive records of one file, with the line on which each starts."""

    @property
    def lines(self) -> Lines: ...

    @property
    def fields(self) -> Fields: ...

    @property
    def records(self) -> list[dict[str, Any]]: ...

    def column(self, path: FieldPath) -> pa.Array:
        """One field of every record, as text."""

    def raw(self, index: int) -> str: ...


Events = Iterator[Batch | Malformed]


@dataclass
class DictBatch:
    """Records as Python objects. `source` gives one as the file spells it."""

    records: list[dict[str, Any]]
    lines: Lines
    source: Callable[[int], str] | None = None

    @cached_property
    def fields(self) -> Fields:
        return fields_of(self.records)

    def column(self, path: FieldPath) -> pa.Array:
        values = [record.get(path[0]) for record in self.records]
        for name in path[1:]:
            values = [value.get(name) if type(value) is dict else None for value in values]
        return text_array(values)

    def raw(self, index: int) -> str:
        return self.source(index) if self.source else as_json(self.records[index])


@dataclass
class ArrowBatch:
    """Records as columns. `source` gives one as the file spells it."""

    table: pa.Table
    lines: Lines
    source: Callable[[int], str] | None = None

    @cached_property
    def fields(self) -> Fields:
        return fields_of([_outline(self.table.schema)])

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        return list(self.table.to_pylist(maps_as_pydicts="lossy"))

    def column(self, path: FieldPath) -> pa.Array:
        chunks = self.table[path[0]]
        values = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        for name in path[1:]:
            values = pc.struct_field(values, name)
        return _arrow_as_text(values)

    def raw(self, index: int) -> str:
        if self.source:
            return self.source(index)
        return as_json(self.table.slice(index, 1).to_pylist()[0])


def text_array(values: list[Any]) -> pa.Array:
    try:
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {str}:
            return pa.array(values, pa.string())
        if kinds in ({int}, {float}):
            return _arrow_as_text(pa.array(values, pa.int64() if int in kinds else pa.float64()))
    except (UnicodeError, OverflowError):
        pass
    return pa.array([as_text(value) for value in values], pa.string())


def as_json(record: Any) -> str:
    try:
        return msgspec.json.encode(record, enc_hook=str).decode()
    except UnicodeError:
        return ascii(record)


def _arrow_as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        # Arrow would write a large whole float, such as a Unix time, with an exponent.
        with suppress(pa.ArrowInvalid):
            if values.null_count == len(values) or pc.min(values).as_py() > _SMALL_NUMBER:
                return values.cast(pa.int64()).cast(pa.string())
        distinct = pc.dictionary_encode(values.cast(pa.float64()))
        texts = pa.array(map(as_text, distinct.dictionary.to_pylist()), pa.string())
        return texts.take(distinct.indices)
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp("us"), safe=False)
    try:
        return values.cast(pa.string())
    except pa.ArrowException:
        return pa.array(map(as_text, values.to_pylist()), pa.string())


def _outline(fields: pa.Schema | pa.StructType) -> dict[str, Any]:
    return {
        field.name: _outline(field.type) if pa.types.is_struct(field.type) else None
        for field in fields
    }
