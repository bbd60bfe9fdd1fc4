"""Reads text a line at a time without waiting for the end of the input."""

from collections.abc import Iterator
from io import BufferedIOBase

from reviews_dag.errors import UserError

LONGEST_LINE_BYTES = 10_000_000

_BLOCK_BYTES = 1 << 16


def read_line_blocks(stream: BufferedIOBase) -> Iterator[list[str]]:
    """The lines of UTF-8 input in batches, each given as soon as it has arrived."""
    unfinished, lines_read = b"", 0
    while (block := stream.read1(_BLOCK_BYTES)) or unfinished:
        *lines, unfinished = (unfinished + (block or b"\n")).split(b"\n")
        if len(unfinished) > LONGEST_LINE_BYTES:
            raise UserError(f"Line {lines_read + 1} is over {LONGEST_LINE_BYTES:,} bytes long.")
        if lines:
            yield [_decode(line, number) for number, line in enumerate(lines, lines_read + 1)]
            lines_read += len(lines)


def _decode(line: bytes, number: int) -> str:
    try:
        return line.removesuffix(b"\r").decode("utf-8-sig" if number == 1 else "utf-8")
    except UnicodeDecodeError:
        raise UserError(f"Line {number} is not UTF-8 text. Save the file as UTF-8.") from None
