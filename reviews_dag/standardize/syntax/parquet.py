"""Parquet files. A record's "line" is its row number."""

import io
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import (
    RECORDS_PER_BATCH,
    ArrowBatch,
    Events,
    UnreadableError,
)

_BATCH_BYTES = 64 * 2**20
_ROWS_PROBED = 256
_BUFFER_BYTES = 2**20


def read_parquet(file: Stream) -> Events:
    size = file.seek(0, io.SEEK_END)
    try:
        parquet = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        groups = range(parquet.num_row_groups)
        chunks = [chunk for group in groups for chunk in _chunks(parquet, group)]
        _allow(sum(max(each.total_uncompressed_size, each.num_values) for each in chunks), size)
        widest = max((_widest_row(file, parquet, group) for group in groups), default=0)
        _allow(widest, size)
        yield ArrowBatch(parquet.schema_arrow.empty_table(), [])
        rows_at_once = min(RECORDS_PER_BATCH, 1 + _BATCH_BYTES // (1 + widest))
        row, expanded = 1, 0
        for batch in parquet.iter_batches(rows_at_once, use_threads=False):
            batch.validate(full=True)
            table = pa.table(list(map(_decoded, batch.columns)), names=batch.schema.names)
            _allow(expanded := expanded + table.nbytes, size)
            yield _without_blank_rows(table, row)
            row += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UnreadableError(f"the Parquet file is damaged or cut off: {error}") from error


def _allow(expanded: int, packed: int) -> None:
    if expanded > packed * limits.PARQUET_EXPANSION_RATIO + limits.EXPANSION_ALLOWANCE_BYTES:
        raise UnreadableError(
            f"it expands past the limit of {limits.PARQUET_EXPANSION_RATIO:,} times its size. "
            "If it is a real dump, save it as CSV"
        )


def _decoded(values: pa.Array) -> pa.Array:
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def _without_blank_rows(table: pa.Table, first_row: int) -> ArrowBatch:
    """pandas keeps the blank rows of a spreadsheet, and may give them an index."""
    columns = [
        column
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    ]
    if not columns or not all(column.null_count for column in columns):
        return ArrowBatch(table, range(first_row, first_row + len(table)))
    is_filled = reduce(pc.or_, map(pc.is_valid, columns))
    return ArrowBatch(table.filter(is_filled), first_row + np.flatnonzero(is_filled))


def _chunks(parquet: pq.ParquetFile, group: int) -> list[pq.ColumnChunkMetaData]:
    metadata = parquet.metadata.row_group(group)
    return [metadata.column(index) for index in range(metadata.num_columns)]


def _widest_row(file: Stream, parquet: pq.ParquetFile, group: int) -> int:
    """The bytes that a row may take from dictionaries, which the footer's sizes count only once."""
    rows = parquet.metadata.row_group(group).num_rows
    widest = 0
    for index, chunk in enumerate(_chunks(parquet, group)):
        if rows and chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
            coded = pq.ParquetFile(
                file,
                metadata=parquet.metadata,
                read_dictionary=[index],
                buffer_size=_BUFFER_BYTES,
                pre_buffer=False,
            )
            # The first value comes with the whole dictionary.
            batches = coded.reader.iter_batches(_ROWS_PROBED, [group], [index], use_threads=False)
            longest = next(filter(None, (_longest_entry(each[0]) for each in batches)), 0)
            widest += longest * chunk.num_values // rows
    return widest


def _longest_entry(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(pc.max(pc.binary_length(values.dictionary)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return _longest_entry(values.field(0))
    return _longest_entry(values.values) if pa.types.is_nested(values.type) else 0
