"""JSON that is not one record a line: arrays of any length, and one or more whole documents."""

import codecs
import json
import re
from dataclasses import dataclass, field
from typing import Any

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.fields import key
from reviews_dag.standardize.syntax.batch import NOT_UTF8, Events, Malformed
from reviews_dag.standardize.syntax.blocks import BLOCK_BYTES, check_size
from reviews_dag.standardize.syntax.envelopes import WRAPPERS, batch_of
from reviews_dag.standardize.syntax.hints import Hints

_DECODER = json.JSONDecoder(strict=False)
# The brackets and commas of an outer array only separate its records, so it need not fit in memory.
_VALUE_START = re.compile(r"[^\s,\[\]\ufeff]")
_OPENING = re.compile(r'\{\s*"[^"\\]{0,100}"\s*:')
_WRAPPER = re.compile(r'\{[^{\[]{0,1000}?"(\w+)"\s*:\s*\[\s*(?=\{)')
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_TOKEN = 16


def read_json_documents(stream: Stream, hints: Hints) -> Events:
    scanner = _Scanner(stream)
    while scanner.refill():
        yield from scanner.scan()
        yield from batch_of(scanner.values, scanner.lines, scanner.raws, hints)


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
    _inside_wrapper: bool = False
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
            if self._inside_wrapper and "]" in text[self._position : found.start()]:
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
                end = self._next_record(start)
                if end is None and not self._at_end:
                    return
                raw = self._advance(end or len(text))
                yield Malformed(self._line - raw.count("\n"), _cause(error, text), _shown(raw))
                continue
            line, raw = self._line, self._advance(end)
            if not raw.isascii() and _UNDECODED.search(raw):
                yield Malformed(line, NOT_UTF8, _shown(raw))
            else:
                self.values.append(value)
                self.lines.append(line)
                self.raws.append(raw)
        if not self._inside_wrapper:
            self._advance(len(text))

    def _advance(self, position: int) -> str:
        passed = self._text[self._position : position]
        self._line += passed.count("\n")
        self._position = position
        return passed

    def _enter_wrapper(self) -> bool:
        """Steps into a lone damaged or huge `{"reviews": [`, so that its sound records still load."""
        wrapper = _WRAPPER.match(self._text, self._position)
        if self._inside_wrapper or wrapper is None or key(wrapper[1]) not in WRAPPERS:
            return False
        if self.values or self._next_record(self._position) is not None:
            return False
        self._advance(wrapper.end())
        self._inside_wrapper = True
        return True

    def _next_record(self, start: int) -> int | None:
        """Where the next record starts: records of one file open alike, indentation included."""
        model = _OPENING.match(self.raws[-1]) if self.raws else _OPENING.match(self._text, start)
        position = self._text.find(model[0] if model else "{", start + 1)
        return position if position > 0 else None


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
