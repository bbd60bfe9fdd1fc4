"""Writes tables that people open in a spreadsheet, where users' text must stay text."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from reviews_dag.errors import UserError
from reviews_dag.storage.atomic import atomic_path

if TYPE_CHECKING:
    import pyarrow as pa

XLSX_ROWS = 1_048_575
XLSX_CHARACTERS = 32_767
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """Undo `guard`, for a file that comes back from the user."""
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def write_csv(rows: pa.Table | pa.RecordBatchReader, target: Path | TextIO) -> None:
    """A file gets a byte order mark, without which Excel misreads accents."""
    if isinstance(target, Path):
        with atomic_path(target) as draft, draft.open("w", encoding="utf-8-sig", newline="") as out:
            write_csv(rows, out)
        return
    writer = csv.writer(target)
    for row in _cells(rows):
        writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in row)


def write_xlsx(rows: pa.Table | pa.RecordBatchReader, target: Path) -> None:
    import xlsxwriter

    with (
        atomic_path(target) as draft,
        xlsxwriter.Workbook(draft, {"constant_memory": True}) as book,
    ):
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(_cells(rows)):
            require_room_in_sheet(number)
            if any(isinstance(cell, str) and len(cell) > XLSX_CHARACTERS for cell in row):
                raise UserError(
                    f"Row {number:,} has a text of over {XLSX_CHARACTERS:,} characters, which a "
                    "cell cannot hold. Write CSV or Parquet instead."
                )
            for column, cell in enumerate(row):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell)


def require_room_in_sheet(rows: int) -> None:
    if rows > XLSX_ROWS:
        raise UserError(f"A sheet holds {XLSX_ROWS:,} rows. Write CSV or Parquet instead.")


def _cells(rows: pa.Table | pa.RecordBatchReader) -> Iterator[list[object]]:
    yield list(rows.schema.names)
    for batch in rows.to_batches(10_000) if hasattr(rows, "to_batches") else rows:
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            yield [_cell(value) for value in row]


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat() + ("" if value.tzinfo else "Z")
    if isinstance(value, list):
        return "; ".join(map(str, value))
    # A spreadsheet's numbers have 15 digits; a longer one would be rounded.
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)
    return value if value is None or isinstance(value, int | float) else str(value)
