"""Finds the header of a table, below any title rows, and the separator of a delimited file."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from reviews_dag.standardize.fields import Fields, fields_of
from reviews_dag.standardize.syntax.hints import Hints

SAMPLE_ROWS = 60
_SEPARATORS = ("\t", ",", ";", "|", "::")
# The csv module and Arrow take one character, so MovieLens's "::" is swapped for this one.
UNIT_SEPARATOR = "\x1f"
_EXCEL_SEPARATOR_LINE = re.compile(r"sep=.\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """`rows_before_data` counts the header and what stands above it."""

    names: tuple[str, ...]
    rows_before_data: int
    is_understood: bool

    @property
    def fields(self) -> Fields:
        return fields_of([dict.fromkeys(self.names)])


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Header
    lines_before_data: int
    spaced: bool


def find_layout(lines: list[str], hints: Hints) -> Layout | None:
    """The reading of a file's first lines that gives a known header, or else the best table."""
    best: tuple[tuple[bool, float, int], Layout] | None = None
    present = [each for each in _SEPARATORS if any(each in line for line in lines[:SAMPLE_ROWS])]
    for separator in dict.fromkeys([*present, ","]):
        rows, last_lines = _sample_rows(lines, separator)
        if (header := find_header(rows, hints, separator)) is None:
            continue
        width, body = len(header.names), [r for r in rows[header.rows_before_data :] if any(r)]
        fitting = sum(len(row) >= width and not any(row[width:]) for row in body)
        rank = (header.is_understood and width > 1, (fitting + 1) / (len(body) + 1), width)
        if width == 1:
            rank = (False, rank[1] / 2, width)
        if best is None or rank > best[0]:
            skipped = last_lines[header.rows_before_data]
            header_line = lines[skipped - 1] if skipped else ""
            spaced = width > 1 and header_line.count(separator + " ") >= width - 1
            best = rank, Layout(separator, header, skipped, spaced)
    return best and best[1]


def find_header(rows: list[list[str]], hints: Hints, separator: str = "") -> Header | None:
    filled = {index: row for index, row in enumerate(rows) if any(map(str.strip, row))}
    if not filled:
        return None
    for index, row in filled.items():
        header = Header(_unique_names(row), index + 1, is_understood=True)
        if hints.understands(header.fields):
            return header
    if names := hints.names_for(list(filled.values()), separator):
        first = next((index for index, row in filled.items() if len(row) >= len(names)), 0)
        return Header(names, first, is_understood=True)
    # A header is the first row that reaches as far right as the rows below it usually do.
    reaches = {index: len(_unique_names(row)) for index, row in filled.items()}
    counts = Counter(reaches.values())
    usual = max(counts, key=lambda reach: (reach > 1, counts[reach], reach))
    if usual > 1 and counts[usual] == 1 and counts[1] > 3 and reaches[min(filled)] == 1:
        usual = 1
    index = next(index for index, reach in reaches.items() if reach >= usual)
    if hints.is_data(filled[index]):
        numbered = tuple(f"column {position + 1}" for position in range(len(filled[index])))
        return Header(numbered, index, is_understood=False)
    return Header(_unique_names(filled[index]), index + 1, is_understood=False)


def _sample_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    delimiter = UNIT_SEPARATOR if separator == "::" else separator
    texts = (
        "\n" if _EXCEL_SEPARATOR_LINE.fullmatch(line) else line.replace(separator, delimiter)
        for line in lines
    )
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    rows, last_lines = [], [0]
    with suppress(csv.Error):
        for row, _ in zip(reader, range(SAMPLE_ROWS), strict=False):
            rows.append(row)
            last_lines.append(reader.line_num)
    return rows, last_lines


def _unique_names(row: Sequence[str]) -> tuple[str, ...]:
    """Names up to the last one given. A repeated name gets a number, as does a missing one."""
    cells = [" ".join(cell.split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    names: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        name = cell or f"unnamed {position}"
        while name.lower() in names:
            name = f"{name} {position}"
        names[name.lower()] = name
    return tuple(names.values())
