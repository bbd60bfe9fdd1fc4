"""Excel workbooks, a sheet at a time."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.fields import as_text
from reviews_dag.standardize.syntax.batch import (
    RECORDS_PER_BATCH,
    ArrowBatch,
    Events,
    UnreadableError,
)
from reviews_dag.standardize.syntax.header import SAMPLE_ROWS, find_header
from reviews_dag.standardize.syntax.hints import Hints

_ZERO_PADDED = re.compile("0{2,}")
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")


def read_sheets(name: str, file: Stream, hints: Hints) -> Iterator[tuple[str, Events]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except Exception as error:  # openpyxl lets through whatever a broken part raises.
        raise UserError(f"{name} is not a readable workbook: {error}") from error
    for sheet in workbook.worksheets:
        is_alone = len(workbook.worksheets) == 1
        yield name if is_alone else f"{name}/{sheet.title}", _read_sheet(sheet, hints)


def _read_sheet(sheet: Any, hints: Hints) -> Events:
    rows = _rows(sheet)
    sample = list(islice(rows, SAMPLE_ROWS))
    if (header := find_header(sample, hints)) is None:
        return
    width, skipped = len(header.names), header.rows_before_data
    numbered = enumerate(chain(sample[skipped:], rows), skipped + 1)
    filled = ((line, row) for line, row in numbered if any(map(str.strip, row[:width])))
    while True:
        chunk = list(islice(filled, RECORDS_PER_BATCH))
        columns = [
            pa.array([row[index] if index < len(row) else "" for _, row in chunk], pa.string())
            for index in range(width)
        ]
        yield ArrowBatch(pa.table(columns, names=header.names), [line for line, _ in chunk])
        if len(chunk) < RECORDS_PER_BATCH:
            return


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would hide rows.
    try:
        for row in sheet.iter_rows():
            yield [_cell_text(cell) for cell in row]
    except Exception as error:  # As when the workbook is opened.
        raise UnreadableError(f"the sheet is damaged: {error}") from error


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return as_text(value) or ""
