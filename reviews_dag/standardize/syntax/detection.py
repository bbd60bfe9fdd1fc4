"""Picks the reader for a file by its content."""

import codecs
import io
import re
from collections.abc import Iterator

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.standardize.archives import HEAD_BYTES, Member, Stream
from reviews_dag.standardize.syntax.batch import Events, UnreadableError
from reviews_dag.standardize.syntax.delimited import read_delimited
from reviews_dag.standardize.syntax.hints import Hints
from reviews_dag.standardize.syntax.json_documents import read_json_documents
from reviews_dag.standardize.syntax.json_lines import read_json_lines
from reviews_dag.standardize.syntax.parquet import read_parquet
from reviews_dag.standardize.syntax.tagged import RECORD_START, read_tagged
from reviews_dag.standardize.syntax.workbook import read_sheets

_JSON_START = re.compile(rb'\s*(\[\s*)*(\{\s*["}]|\[\s*\])')
_OBJECT_LINE = re.compile(rb"""\s*\{\s*u?["'].*\},?\s*""")
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def tables_of(member: Member, hints: Hints, encoding: str | None) -> Iterator[tuple[str, Events]]:
    """Each table of a file with its name: a workbook has one a sheet, any other file one."""
    if member.kind == "workbook":
        yield from read_sheets(member.name, member.stream, hints)
    elif member.kind == "parquet":
        yield member.name, read_parquet(member.stream)
    elif member.stream.peek(4).startswith(_OLD_WORKBOOK):
        raise UserError(f"{member.name} is an old or locked Office file. Save it as .xlsx or CSV.")
    else:
        yield member.name, _read_text(member.stream, hints, encoding)


def _read_text(stream: Stream, hints: Hints, encoding: str | None) -> Events:
    try:
        if encoding:
            recoded = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8")
            stream = io.BufferedReader(recoded, HEAD_BYTES)
        yield from _read_utf8(stream, hints)
    except UnicodeError as error:
        raise UnreadableError(f"it is not in the encoding {encoding}: {error}") from error


def _read_utf8(stream: Stream, hints: Hints) -> Events:
    head = stream.peek(HEAD_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableError('it is UTF-16. Save it as UTF-8, or set encoding = "utf-16"')
    if head.startswith(codecs.BOM_UTF8):
        head = head[len(stream.read(len(codecs.BOM_UTF8))) :]
    if head.startswith(b"%PDF") or head.count(b"\0", 0, 1024) > 2:
        return
    newline = b"\r" if head.count(b"\r") > head.count(b"\n") + head.count(b"\r\n") else b"\n"
    lines = [line for line in head.split(newline, 50)[:50] if line.strip()]
    if _is_json_lines(lines, is_whole=len(head) < HEAD_BYTES - len(codecs.BOM_UTF8)):
        yield from read_json_lines(stream, hints, newline)
    elif _JSON_START.match(head):
        yield from read_json_documents(stream, hints)
    elif RECORD_START in b"\n" + head.replace(newline, b"\n") and b"<Content>" in head:
        yield from read_tagged(stream, newline)
    else:
        yield from read_delimited(stream, hints, newline)


def _is_json_lines(lines: list[bytes], is_whole: bool) -> bool:
    if not lines or lines[0].lstrip().startswith(b"[") or lines[0].rstrip().endswith((b"[", b"{")):
        return False
    if lines[0].lstrip().startswith((b"{'", b"{u'")):
        return True
    # A file of one line may be a document of any size, or several documents.
    whole = lines if is_whole else lines[:-1]
    objects = [line for line in whole if _OBJECT_LINE.fullmatch(line)]
    opened = sum(line.startswith(b"{") for line in whole)
    return len(lines) > 1 and bool(objects) and 2 * max(len(objects), opened) >= len(whole)
