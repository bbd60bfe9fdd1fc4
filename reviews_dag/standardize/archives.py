"""Opens a dump down to its data files, through any nesting of compression and archives.

Members are streamed. Those that need random access are copied to a nameless temporary file, so
no name from an archive ever becomes a path.
"""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.standardize import limits
from reviews_dag.standardize.discovery import is_clutter, printable

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

HEAD_BYTES = 2**18
_DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: io.BufferedReader(pa.CompressedInputStream(stream, "zstd")),
}
_DAMAGE = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

Stream: TypeAlias = "io.BufferedReader[Any]"


@dataclass
class Member:
    """One data file. `kind` is "workbook", "parquet" or, for anything else, "stream"."""

    name: str
    kind: str
    stream: Stream


@dataclass
class Dump:
    """A file on disk. After `members` has run, `ends_early` tells whether it was cut off."""

    path: Path
    name: str
    scratch: Path | None = None
    ends_early: bool = False
    is_compressed: bool = False
    _members_seen: int = 0
    _file: Stream = field(init=False)
    _bytes_by_depth: dict[int, int] = field(default_factory=dict)

    def members(self) -> Iterator[Member]:
        try:
            stream = io.BufferedReader(io.FileIO(self.path), HEAD_BYTES)
        except OSError as error:
            raise UserError(f"{self.path} cannot be read: {error.strerror}.") from error
        self._file = stream
        with stream:
            try:
                yield from self._open(self.name, stream, 0)
            except _DAMAGE as error:
                raise self.damaged(error) from error

    def damaged(self, error: Exception) -> UserError:
        return UserError(f"{self.name} is a damaged or cut-off archive ({error}). Fetch it again.")

    def count(self, size: int, depth: int) -> None:
        self._bytes_by_depth[depth] = self._bytes_by_depth.get(depth, 0) + size
        self._allow(self._bytes_by_depth[depth], self._file.raw.tell())

    def _allow(self, expanded: int, packed: int) -> None:
        if expanded > packed * limits.EXPANSION_RATIO + limits.EXPANSION_ALLOWANCE_BYTES:
            raise UserError(
                f"{self.name} expands past the limit of {limits.EXPANSION_RATIO} times its size. "
                "If it is a real dump, unpack it first."
            )

    def _open(self, name: str, stream: Stream, depth: int) -> Iterator[Member]:
        if depth > limits.ARCHIVE_DEPTH:
            raise UserError(f"{name}: archives nest past the limit of {limits.ARCHIVE_DEPTH}.")
        head = stream.peek(HEAD_BYTES)
        for magic, decompress in _DECOMPRESSORS.items():
            if head.startswith(magic):
                self.is_compressed = True
                yield from self._descend(name, decompress(stream), depth)
                return
        if head[257:262] == b"ustar" and b"\0" in head[:257]:
            yield from self._open_tar(name, stream, depth)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with self._seekable(stream) as file:
                yield from self._open_zip(name, file, depth)
        elif head.startswith(b"PAR1\x15"):
            with self._seekable(stream) as file:
                yield Member(name, "parquet", file)
        else:
            yield Member(name, "stream", stream)

    def _descend(self, name: str, source: Any, depth: int) -> Iterator[Member]:
        with source:
            stream = io.BufferedReader(_Expanded(source, self, depth), HEAD_BYTES)
            yield from self._open(name, stream, depth + 1)

    def _open_tar(self, name: str, stream: Stream, depth: int) -> Iterator[Member]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=HEAD_BYTES) as archive:
            for entry in archive:
                if self._is_wanted(entry.name) and entry.isfile():
                    source = archive.extractfile(entry)
                    yield from self._descend(_inside(name, entry.name), source, depth)
        # A checksum comes after the archive's last member.
        while stream.read(HEAD_BYTES):
            pass
        if self.ends_early:
            raise self.damaged(EOFError("whole files may be missing"))

    def _open_zip(self, name: str, file: Stream, depth: int) -> Iterator[Member]:
        self.is_compressed = True
        with zipfile.ZipFile(file) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            self._allow(sum(entry.file_size for entry in entries), self.path.stat().st_size)
            if "xl/workbook.xml" in archive.namelist():
                yield Member(name, "workbook", file)
                return
            for entry in entries:
                if self._is_wanted(entry.filename) and not entry.is_dir():
                    try:
                        source = archive.open(entry)
                    except RuntimeError as error:
                        raise UserError(f"{name} must be unpacked first: {error}") from error
                    yield from self._descend(_inside(name, entry.filename), source, depth)

    def _is_wanted(self, entry_name: str) -> bool:
        self._members_seen += 1
        if self._members_seen > limits.ARCHIVE_MEMBERS:
            raise UserError(f"{self.name} is past the limit of {limits.ARCHIVE_MEMBERS:,} members.")
        return not any(is_clutter(part) for part in entry_name.split("/") if part.strip("."))

    @contextmanager
    def _seekable(self, stream: Stream) -> Iterator[Stream]:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile(dir=self.scratch) as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy  # type: ignore[misc]


class _Expanded(io.RawIOBase):
    """Counts what comes out of an archive, and keeps what precedes the end of a cut-off gzip."""

    def __init__(self, source: Any, dump: Dump, depth: int) -> None:
        self._source, self._dump, self._depth = source, dump, depth
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        # Filled to the brim, so that one `peek` sees a whole head.
        target, filled = memoryview(buffer), 0
        while filled < len(target) and not self._ended:
            try:
                chunk = self._source.read1(min(len(target) - filled, HEAD_BYTES))
            except EOFError:
                chunk, self._dump.ends_early = b"", True
            except OSError as error:
                raise self._dump.damaged(error) from error
            self._ended = not chunk
            target[filled : filled + len(chunk)] = chunk
            filled += len(chunk)
        self._dump.count(filled, self._depth)
        return filled


def _inside(archive_name: str, entry_name: str) -> str:
    return f"{archive_name}/{printable(entry_name).removeprefix('./')}"
