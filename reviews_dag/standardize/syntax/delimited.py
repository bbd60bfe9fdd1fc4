"""CSV and its relatives. Arrow parses the blocks that are provably regular, Python the others."""

import csv
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import NOT_UTF8, ArrowBatch, Batch, Events, Malformed
from reviews_dag.standardize.syntax.blocks import blocks, check_size, lines_of, shown
from reviews_dag.standardize.syntax.header import UNIT_SEPARATOR, find_layout
from reviews_dag.standardize.syntax.hints import Hints

_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'
_NEEDED_QUOTES = re.compile(rb'\A"|""|\t"[^"]*[\t\n][^"]*"\t')
_LINES_SAMPLED = 2000
# Beyond this, a quote that has not closed is taken for a stray one and not for a long text.
_MOST_LINES_IN_A_RECORD = 5000
_MOST_LINES_IN_A_BROKEN_RECORD = 100

Parsing = Generator[Batch | Malformed, None, bytes]


def read_delimited(stream: Stream, hints: Hints, newline: bytes = b"\n") -> Events:
    """Yields at least one batch, which may be empty, if the file has a header."""
    csv.field_size_limit(limits.RECORD_BYTES)
    parser: _Parser | None = None
    rest = b""
    for block in blocks(stream, newline):
        if parser is None:
            lines = lines_of(block)
            layout = find_layout([shown(line) + "\n" for line in lines[:_LINES_SAMPLED]], hints)
            if layout is None:
                return
            is_plain = layout.separator == "\t" and hints.quotes_are_text(layout.header.fields)
            is_plain = is_plain and not _was_saved_with_quotes(block)
            parser = _Parser(
                names=layout.header.names,
                delimiter=UNIT_SEPARATOR if layout.separator == "::" else layout.separator,
                quoted=not is_plain and layout.separator != "::",
                spaced=layout.spaced,
                line=layout.lines_before_data + 1,
            )
            yield parser.batch([], [], [])
            block = b"".join(lines[layout.lines_before_data :])
        if parser.delimiter == UNIT_SEPARATOR:
            block = block.replace(b"::", UNIT_SEPARATOR.encode())
        rest = yield from parser.parse(rest + block, is_last=False)
        check_size(len(rest))
    if parser is not None:
        yield from parser.parse(rest, is_last=True)


@dataclass
class _Parser:
    names: tuple[str, ...]
    delimiter: str
    quoted: bool
    spaced: bool
    line: int

    def parse(self, block: bytes, is_last: bool) -> Parsing:
        """Yields the block's whole records and returns the start of an unfinished one."""
        if not block or block.isspace():
            self.line += block.count(b"\n")
            return b""
        if not is_last and not self.spaced and (regular := self._parse_regular(block)):
            batch, used = regular
            yield batch
            return block[used:]
        return (yield from self._parse_by_record(lines_of(block), is_last))

    def batch(self, rows: list[list[str]], lines: list[int], raws: list[bytes]) -> ArrowBatch:
        columns = zip(*rows, strict=True) if rows else [()] * len(self.names)
        table = pa.table([pa.array(cells, pa.string()) for cells in columns], names=self.names)
        return ArrowBatch(table, lines, lambda index: shown(raws[index]))

    def _parse_regular(self, block: bytes) -> tuple[ArrowBatch, int] | None:
        data = np.frombuffer(block, np.uint8)
        line_ends = np.flatnonzero(data == _LINE_FEED)
        quotes = np.flatnonzero(data == _QUOTE) if self.quoted else line_ends[:0]
        last_lines = np.flatnonzero(np.searchsorted(quotes, line_ends) % 2 == 0)
        if not len(last_lines) or (len(quotes) and not _quotes_pair_up(block, self.delimiter)):
            return None
        ends = line_ends[last_lines] + 1
        try:
            table = self._read_with_arrow(pa.py_buffer(block)[: ends[-1]])
        except pa.ArrowInvalid:
            return None
        if len(table) != len(ends) or self._has_filler_rows(table):
            return None
        starts = np.concatenate([[0], ends[:-1]])
        lines = self.line + np.concatenate([[0], last_lines[:-1] + 1])
        self.line += int(last_lines[-1]) + 1
        batch = ArrowBatch(table, lines, lambda index: shown(block[starts[index] : ends[index]]))
        return batch, int(ends[-1])

    def _read_with_arrow(self, buffer: pa.Buffer) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(buffer),
            arrow_csv.ReadOptions(
                column_names=self.names, use_threads=False, block_size=len(buffer) + 1
            ),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter,
                quote_char='"' if self.quoted else False,
                newlines_in_values=True,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string())),
        )

    def _has_filler_rows(self, table: pa.Table) -> bool:
        """Whether there may be blank rows, or the header again as in files joined end to end."""
        suspects = pa.array([True] * len(table))
        for name, column in zip(self.names, table.columns, strict=True):
            fillers = pa.array(["", name, f"\ufeff{name}"])
            suspects = pc.and_(suspects, pc.is_in(pc.ascii_trim_whitespace(column), fillers))
            if not pc.any(suspects).as_py():
                return False
        return True

    def _parse_by_record(self, lines: list[bytes], is_last: bool) -> Parsing:
        texts = [line.decode(errors="surrogateescape") for line in lines]
        rows, numbers, raws = [], [], []
        index = 0
        while index < len(lines):
            row, count, cause = self._record_at(texts, index)
            if cause and not is_last and index + count == len(lines) and row is None:
                break
            if row is None:
                count = self._extent_of_broken_record(texts, index)
            raw = b"".join(lines[index : index + count])
            if not raw.isascii() and not _is_utf8(raw):
                cause = NOT_UTF8
            if cause or row is None:
                yield Malformed(self.line + index, cause, shown(raw))
            elif not self._is_filler(row):
                rows.append(row[: len(self.names)])
                numbers.append(self.line + index)
                raws.append(raw)
            index += count
        self.line += index
        yield self.batch(rows, numbers, raws)
        return b"".join(lines[index:])

    def _record_at(self, texts: list[str], index: int) -> tuple[list[str] | None, int, str]:
        """The cells (None if the quoting is broken), the lines taken, and any fault."""
        cells = texts[index].rstrip("\r\n").split(self.delimiter)
        if not self.quoted or '"' not in texts[index]:
            return cells, 1, self._fault(cells)
        reader = csv.reader(
            _from(texts, index), delimiter=self.delimiter, strict=True, skipinitialspace=self.spaced
        )
        try:
            row = next(reader)
        except csv.Error as error:
            # Many tab-separated files have no quoting, so there a stray quote is text.
            fits = self.delimiter == "\t" and len(cells) == len(self.names)
            if fits and self._is_whole(texts, index + 1):
                return cells, 1, ""
            cut_off = "unexpected end" in str(error)
            cause = "cut off: a quote is never closed" if cut_off else "a quote is misplaced"
            return None, reader.line_num, cause
        if reader.line_num > 1 and self.delimiter == "\t" and self._fault(row):
            return cells, 1, self._fault(cells)
        return row, reader.line_num, self._fault(row)

    def _is_whole(self, texts: list[str], index: int) -> bool:
        return index == len(texts) or texts[index].count(self.delimiter) == len(self.names) - 1

    def _extent_of_broken_record(self, texts: list[str], start: int) -> int:
        """The lines up to the next sound record, so that one broken text is one reject."""
        for index in range(start + 1, min(len(texts), start + _MOST_LINES_IN_A_BROKEN_RECORD)):
            row, _, cause = self._record_at(texts, index)
            if row is not None and not cause and not self._is_filler(row):
                return index - start
        return min(len(texts) - start, _MOST_LINES_IN_A_BROKEN_RECORD)

    def _fault(self, row: list[str]) -> str:
        width = len(self.names)
        fits = len(row) >= width and not any(map(str.strip, row[width:]))
        if fits or self._is_filler(row):
            return ""
        return f"wrong number of fields: {len(row)} where the header has {width}"

    def _is_filler(self, row: list[str]) -> bool:
        cells = zip(row, (*self.names, *[""] * len(row)), strict=False)
        return all(cell.strip().lstrip("\ufeff") in ("", name) for cell, name in cells)


def _quotes_pair_up(block: bytes, delimiter: str) -> bool:
    """Whether each quote has a field's edge or another quote beside it, as RFC 4180 has it."""
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    beside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    return bool(np.isin(beside, [ord(delimiter), _QUOTE, _LINE_FEED, _RETURN]).all())


def _was_saved_with_quotes(block: bytes) -> bool:
    """Whether a tab-separated dump that has no quoting went through a program that added it."""
    return _quotes_pair_up(block, "\t") and _NEEDED_QUOTES.search(block) is not None


def _from(texts: list[str], start: int) -> Iterator[str]:
    return islice(map(texts.__getitem__, range(start, len(texts))), _MOST_LINES_IN_A_RECORD)


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True
