"""The tagged text of the LARA hotel reviews: a `<Name>value` line for each field."""

import re

from reviews_dag.standardize.archives import Stream
from reviews_dag.standardize.syntax.batch import NOT_UTF8, DictBatch, Events, Malformed
from reviews_dag.standardize.syntax.blocks import blocks, check_size, shown

# Tells these records from a table that happens to have columns Author, Content and Rating.
TAGGED_MARK = "from_tagged_text"
RECORD_START = b"\n<Author>"
_TAG = re.compile(
    r"\n<(Author|Content|Date|Rating|No\. Reader|No\. Helpful|Overall Rating|Overall|Value|Rooms"
    r"|Location|Cleanliness|Check in / front desk|Service|Business service|Avg\. Price|URL"
    r"|img(?= src))[> ]"
)


def read_tagged(stream: Stream, newline: bytes) -> Events:
    """Fields above the first review describe the hotel, and are given to each of its reviews."""
    hotel: dict[str, str] | None = None
    rest, line = b"\n", 0
    for block in blocks(stream, newline):
        first, *others = (rest + block).split(RECORD_START)
        raws = [first, *(RECORD_START[1:] + other for other in others)]
        rest = raws.pop() if stream.peek(1) else b""
        check_size(len(rest))
        if hotel is None and raws:
            preamble = raws.pop(0)
            hotel, line = _fields(shown(preamble)), preamble.count(b"\n") + 1
        yield from _parse(raws, line, hotel or {})
        line += sum(raw.count(b"\n") + 1 for raw in raws)


def _parse(raws: list[bytes], line: int, hotel: dict[str, str]) -> Events:
    records, lines, kept = [], [], []
    for raw in raws:
        try:
            record = _fields(raw.decode())
        except UnicodeDecodeError:
            yield Malformed(line, NOT_UTF8, shown(raw))
        else:
            if "Rating" in record or "Overall" in record:
                records.append({TAGGED_MARK: True, **hotel, **record})
                lines.append(line)
                kept.append(raw)
            else:
                yield Malformed(line, "cut off: the record has no rating line", shown(raw))
        line += raw.count(b"\n") + 1
    if records:
        yield DictBatch(records, lines, lambda index: shown(kept[index]))


def _fields(text: str) -> dict[str, str]:
    pieces = _TAG.split("\n" + text)
    return dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))
