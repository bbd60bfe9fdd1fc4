"""Parquet files. A record's "line" is its row number."""

import pyarrow as pa
import pyarrow.parquet as pq

from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import (
    RECORDS_PER_BATCH,
    ArrowBatch,
    Events,
    UnreadableError,
)


def read_parquet(file: Stream) -> Events:
    try:
        parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        yield ArrowBatch(parquet.schema_arrow.empty_table(), [])
        row = 1
        for batch in parquet.iter_batches(RECORDS_PER_BATCH, use_threads=False):
            batch.validate(full=True)
            yield ArrowBatch(pa.table(batch), range(row, row + len(batch)))
            row += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UnreadableError(f"the Parquet file is damaged or cut off: {error}") from error
