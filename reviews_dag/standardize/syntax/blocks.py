"""Reads a text stream as blocks of whole lines, within the limit on a record's size."""

import io
from collections.abc import Iterator

from reviews_dag.standardize import limits
from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import UnreadableError

BLOCK_BYTES = 4 * 2**20


def blocks(stream: Stream, newline: bytes = b"\n") -> Iterator[bytes]:
    """Blocks whose lines end in a line feed, where those of the file end in `newline`."""
    rest = b""
    while chunk := stream.read(BLOCK_BYTES):
        if newline != b"\n":
            chunk = chunk.replace(newline, b"\n")
        if not chunk.endswith(b"\n") and not stream.peek(1):
            chunk += b"\n"
        first_end, last_end = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
        check_size(len(rest) + (first_end or len(chunk)))
        if last_end:
            yield b"".join([rest, memoryview(chunk)[:last_end]])
            rest = b""
        rest += chunk[last_end:]


def lines_of(block: bytes) -> list[bytes]:
    return io.BytesIO(block).readlines()


def check_size(record_bytes: int) -> None:
    if record_bytes > limits.RECORD_BYTES:
        raise UnreadableError(limits.RECORD_TOO_LARGE)


def shown(raw: bytes) -> str:
    return raw.decode(errors="replace").rstrip("\r\n")
