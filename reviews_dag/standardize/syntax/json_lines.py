"""One JSON object or Python literal a line."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.fields import fields_of
from reviews_dag.standardize.literals import parse_literal
from reviews_dag.standardize.syntax.batch import NOT_UTF8, ArrowBatch, Events, Malformed
from reviews_dag.standardize.syntax.blocks import blocks, lines_of, shown
from reviews_dag.standardize.syntax.envelopes import batch_of
from reviews_dag.standardize.syntax.hints import Hints

_SAMPLE_LINES = 200
_LINE_FEED, _OPENING_BRACE = b"\n{"
_LARGEST_EXACT_FLOAT = 2**53


def read_json_lines(stream: Stream, hints: Hints, newline: bytes) -> Events:
    """Arrow parses the fields of flat reviews; a block that it refuses is parsed line by line."""
    first_line = 1
    schema: pa.Schema | None = None
    for block in blocks(stream, newline):
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _LINE_FEED) + 1
        if first_line == 1:
            schema = _schema_of(lines_of(block[: ends[:_SAMPLE_LINES][-1]]), hints)
        if schema and (batch := _parse_with_arrow(block, ends, first_line, schema)):
            yield batch
        elif not block.isspace():
            yield from _parse_by_line(lines_of(block), first_line, hints)
        first_line += len(ends)


def _schema_of(lines: list[bytes], hints: Hints) -> pa.Schema | None:
    sample = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            if type(record := _parse_line(line)) is dict:
                sample.append(record)
    names = hints.only_fields_read(fields_of(sample))
    if names is None:
        return None
    numbers = {
        name for name in names for record in sample if type(record.get(name)) in (int, float)
    }
    return pa.schema([(name, pa.float64() if name in numbers else pa.string()) for name in names])


def _parse_with_arrow(
    block: bytes, ends: np.typing.NDArray[np.intp], first_line: int, schema: pa.Schema
) -> ArrowBatch | None:
    starts = np.concatenate([[0], ends[:-1]])
    if not (np.frombuffer(block, np.uint8)[starts] == _OPENING_BRACE).all():
        return None
    try:
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return None
    numbers = [column.to_numpy() for column in table.columns if column.type == pa.float64()]
    if len(table) != len(ends) or any((abs(n) >= _LARGEST_EXACT_FLOAT).any() for n in numbers):
        return None
    lines = np.arange(first_line, first_line + len(ends))
    return ArrowBatch(table, lines, lambda index: shown(block[starts[index] : ends[index]]))


def _parse_by_line(lines: list[bytes], first_line: int, hints: Hints) -> Events:
    values, numbers = [], []
    for number, line in enumerate(lines, first_line):
        if line.isspace():
            continue
        try:
            values.append(_parse_line(line))
            numbers.append(number)
        except (ValueError, RecursionError) as error:
            yield Malformed(number, _cause(error, line), shown(line))
    yield from batch_of(values, numbers, lambda i: shown(lines[numbers[i] - first_line]), hints)


def _parse_line(line: bytes) -> Any:
    if line.startswith(b'{"'):
        try:
            return msgspec.json.decode(line)
        except ValueError:
            pass
    return parse_literal(line.decode().strip().removeprefix("\ufeff").removesuffix(","))


def _cause(error: Exception, line: bytes) -> str:
    if isinstance(error, RecursionError):
        return limits.RECORD_TOO_DEEP
    if line.lstrip().startswith(b"{") and not line.rstrip().endswith(b"}"):
        return "cut off: the record ends before its closing brace"
    if isinstance(error, UnicodeDecodeError):
        return NOT_UTF8
    return f"malformed JSON: {getattr(error, 'msg', error)}"
