"""JSON that is not one record a line: arrays of any length, and one or more whole documents."""

import codecs
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.literals import parse_literal
from reviews_dag.standardize.syntax.batch import NOT_UTF8, Events, Malformed
from reviews_dag.standardize.syntax.blocks import BLOCK_BYTES, check_size
from reviews_dag.standardize.syntax.envelopes import WRAPPERS, batch_of
from reviews_dag.standardize.syntax.hints import Hints

_DECODER = json.JSONDecoder(strict=False)
# The brackets and commas of an outer array only separate its records, so it need not fit in memory.
_VALUE_START = re.compile(r"[^\s,\[\]\ufeff]")
_OPENING = re.compile(r'\{\s*"[^"\\]{0,100}"\s*:')
_WRAPPER = re.compile(rf'(?is)\{{.{{0,5000}}?"({"|".join(sorted(WRAPPERS))})"\s*:\s*\[\s*(?=\{{)')
_END_OF_LIST = re.compile(r"\}\s*\]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_TOKEN = 16


def read_json_documents(stream: Stream, hints: Hints) -> Events:
    scanner = _Scanner(stream)
    while scanner.refill():
        yield from scanner.scan()
        scanner.restore_wrapper()
        yield from batch_of(scanner.values, scanner.lines, scanner.raws.__getitem__, hints)


@dataclass
class _Scanner:
    """Parses the values that are complete in a window of the text, then moves the window."""

    stream: Stream
    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    raws: list[str] = field(default_factory=list)
    _text: str = ""
    _position: int = 0
    _line: int = 1
    _at_end: bool = False
    _wrapper: re.Match[str] | None = None
    _decoder: codecs.IncrementalDecoder = field(
        default_factory=lambda: codecs.getincrementaldecoder("utf-8")("surrogateescape")
    )

    def refill(self) -> bool:
        if self._at_end:
            return False
        rest = self._text[self._position :]
        check_size(len(rest))
        wanted = max(BLOCK_BYTES, len(rest))
        chunk = self.stream.read(wanted)
        self._at_end = len(chunk) < wanted
        self._text, self._position = rest + self._decoder.decode(chunk, self._at_end), 0
        self.values, self.lines, self.raws = [], [], []
        return True

    def scan(self) -> Events:
        text = self._text
        while found := _VALUE_START.search(text, self._position):
            if self._wrapper and "]" in text[self._position : found.start()]:
                self._at_end = True  # The wrapper's other fields are no records.
                return
            self._advance(start := found.start())
            try:
                value, end = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                needs_more = not self._at_end and _ran_out(error, text)
                if needs_more and len(text) - start < limits.RECORD_BYTES:
                    return
                if self._enter_wrapper():
                    continue
                if (end := self._end_of_damage(start)) == len(text) and not self._at_end:
                    return
                yield from self._salvage(self._line, self._advance(end), _cause(error, text))
            else:
                yield from self._keep(value, self._line, self._advance(end))
        if not self._wrapper:
            self._advance(len(text))

    def restore_wrapper(self) -> None:
        """Puts the sound records of a damaged document back beside its other fields."""
        if not (self._wrapper and self._at_end and self._wrapper.string is self._text):
            return
        tail = self._text[self._position :].lstrip(", \t\r\n") or "]}"
        with suppress(ValueError, RecursionError):
            if len(document := parse_literal(self._wrapper[0] + tail)) > 1:
                document[self._wrapper[1]] = self.values
                self.values, self.lines, self.raws = [document], [1], [self._wrapper[0] + tail]

    def _keep(self, value: Any, line: int, raw: str) -> Events:
        if not raw.isascii() and _UNDECODED.search(raw):
            yield Malformed(line, NOT_UTF8, _shown(raw))
        else:
            self.values.append(value)
            self.lines.append(line)
            self.raws.append(raw)

    def _salvage(self, line: int, raw: str, cause: str) -> Events:
        """A trailing comma or a Python literal is no reason to lose a record."""
        try:
            value = parse_literal(raw.rstrip(", \t\r\n]"))
        except (ValueError, RecursionError):
            yield Malformed(line, cause, _shown(raw))
        else:
            yield from self._keep(value, line, raw)

    def _advance(self, position: int) -> str:
        passed = self._text[self._position : position]
        self._line += passed.count("\n")
        self._position = position
        return passed

    def _enter_wrapper(self) -> bool:
        """Steps into a lone damaged or huge `{"reviews": [`, so that its sound records load."""
        if self._wrapper or self.values or self._end_of_damage(self._position) < len(self._text):
            return False
        if wrapper := _WRAPPER.match(self._text, self._position):
            self._wrapper = wrapper
            self._advance(wrapper.end())
        return wrapper is not None

    def _end_of_damage(self, start: int) -> int:
        """Where the next record starts: records of one file open alike, indentation included."""
        model = _OPENING.match(self.raws[-1]) if self.raws else _OPENING.match(self._text, start)
        if (position := self._text.find(model[0] if model else "{", start + 1)) > 0:
            return position
        closing = _END_OF_LIST.search(self._text, start) if self._wrapper else None
        return closing.start() + 1 if closing else len(self._text)


def _ran_out(error: Exception, text: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.pos > len(text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
    )


def _cause(error: Exception, text: str) -> str:
    if isinstance(error, RecursionError):
        return limits.RECORD_TOO_DEEP
    if _ran_out(error, text):
        return "cut off: the record ends before its closing brace"
    return f"malformed JSON: {getattr(error, 'msg', error)}"


def _shown(raw: str) -> str:
    return raw.encode(errors="replace").decode().rstrip()
