"""One JSON object or Python literal a line."""

from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Any

import msgspec
import pyarrow as pa

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.fields import fields_of
from reviews_dag.standardize.literals import parse_literal
from reviews_dag.standardize.syntax.batch import (
    NOT_UTF8,
    ArrowBatch,
    Events,
    Malformed,
    text_array,
)
from reviews_dag.standardize.syntax.blocks import blocks, lines_of, shown
from reviews_dag.standardize.syntax.envelopes import batch_of
from reviews_dag.standardize.syntax.hints import Hints

_SAMPLE_LINES = 200


def read_json_lines(stream: Stream, hints: Hints, newline: bytes) -> Events:
    first_line = 1
    names: list[str] | None = None
    for block in blocks(stream, newline):
        lines = lines_of(block)
        if first_line == 1:
            names = hints.only_fields_read(fields_of(_sample(lines)))
        if names is None:
            yield from _parse_whole(lines, first_line, hints)
        else:
            yield from _parse_fields(lines, first_line, names)
        first_line += len(lines)


def _sample(lines: list[bytes]) -> list[dict[str, Any]]:
    records = []
    for line in lines[:_SAMPLE_LINES]:
        with suppress(ValueError, RecursionError):
            records.append(_leniently(line))
    return [record for record in records if type(record) is dict]


def _parse_whole(lines: list[bytes], first_line: int, hints: Hints) -> Events:
    values, numbers, malformed = _parse(lines, first_line, msgspec.json.decode, lambda value: value)
    yield from malformed
    yield from batch_of(values, numbers, [shown(lines[n - first_line]) for n in numbers], hints)


def _parse_fields(lines: list[bytes], first_line: int, names: list[str]) -> Events:
    """Skips the fields that nobody reads, and builds no dict: three times as fast."""
    slots = {f"field{index}": name for index, name in enumerate(names)}
    shape = msgspec.defstruct("Row", [(slot, Any, None) for slot in slots], rename=slots, gc=False)

    def from_value(value: Any) -> Any:
        if type(value) is not dict:
            raise ValueError("not a JSON object")
        return shape(*map(value.get, names))

    decode = msgspec.json.Decoder(shape).decode
    rows, numbers, malformed = _parse(lines, first_line, decode, from_value)
    yield from malformed
    if rows:
        columns = [text_array(list(map(attrgetter(slot), rows))) for slot in slots]
        table = pa.table(columns, names=names)
        yield ArrowBatch(table, numbers, lambda index: shown(lines[numbers[index] - first_line]))


def _parse(
    lines: list[bytes],
    first_line: int,
    decode: Callable[[bytes], Any],
    from_value: Callable[[Any], Any],
) -> tuple[list[Any], list[int], list[Malformed]]:
    values, numbers, malformed = [], [], []
    for number, line in enumerate(lines, first_line):
        try:
            values.append(decode(line))
        except (ValueError, RecursionError):
            if line.isspace():
                continue
            try:
                values.append(from_value(_leniently(line)))
            except (ValueError, RecursionError) as error:
                malformed.append(Malformed(number, _cause(error, line), shown(line)))
                continue
        numbers.append(number)
    return values, numbers, malformed


def _leniently(line: bytes) -> Any:
    return parse_literal(line.decode("utf-8-sig").strip().removesuffix(","))


def _cause(error: Exception, line: bytes) -> str:
    if isinstance(error, RecursionError):
        return limits.RECORD_TOO_DEEP
    if line.lstrip().startswith(b"{") and not line.rstrip().endswith(b"}"):
        return "cut off: the record ends before its closing brace"
    if isinstance(error, UnicodeDecodeError):
        return NOT_UTF8
    return f"malformed JSON: {getattr(error, 'msg', error)}"
