"""Excel workbooks, a sheet at a time."""

import zlib
from collections.abc import Iterator
from itertools import chain, islice
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import (
    RECORDS_PER_BATCH,
    ArrowBatch,
    Events,
    UnreadableError,
)
from reviews_dag.standardize.syntax.header import SAMPLE_ROWS, find_header
from reviews_dag.standardize.syntax.hints import Hints

Rows = Iterator[tuple[int, list[str]]]

# Broken XML is a SyntaxError, a missing part a LookupError, and a locked one a RuntimeError.
_DAMAGE = (SyntaxError, LookupError, RuntimeError, ValueError, OverflowError, EOFError, OSError)
_BROKEN = (*_DAMAGE, BadZipFile, zlib.error)


def read_sheets(name: str, file: Stream, hints: Hints) -> Iterator[tuple[str, Events]]:
    # Importing openpyxl's helpers would slow every run that has no workbook.
    from reviews_dag.standardize.syntax.xlsx import Workbook

    try:
        workbook = Workbook(ZipFile(file))
    except _BROKEN as error:
        raise UserError(f"{name} is not a readable workbook: {error}") from error
    for title, path in workbook.sheets.items():
        is_alone = len(workbook.sheets) == 1
        rows = _filled(workbook.rows(path))
        yield name if is_alone else f"{name}/{title}", _read_sheet(rows, hints)


def _read_sheet(rows: Rows, hints: Hints) -> Events:
    sample = list(islice(rows, SAMPLE_ROWS))
    if (header := find_header([cells for _, cells in sample], hints)) is None:
        return
    width = len(header.names)
    body = ((line, cells[:width]) for line, cells in chain(sample[header.rows_before_data :], rows))
    # The header comes again where tables were pasted end to end.
    records = (
        (line, cells + [""] * (width - len(cells)))
        for line, cells in body
        if any(map(str.strip, cells)) and tuple(cells) != header.names
    )
    while True:
        chunk = list(islice(records, RECORDS_PER_BATCH))
        columns = [
            pa.array([cells[index] for _, cells in chunk], pa.string()) for index in range(width)
        ]
        yield ArrowBatch(pa.table(columns, names=header.names), [line for line, _ in chunk])
        if len(chunk) < RECORDS_PER_BATCH:
            return


def _filled(rows: Rows) -> Rows:
    try:
        yield from (row for row in rows if any(row[1]))
    except _BROKEN as error:
        raise UnreadableError(f"the sheet is damaged: {error}") from error
