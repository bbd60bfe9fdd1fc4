"""The shard function: one dump file in, one folder of Parquet files out."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import duckdb
import msgspec

from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.hashing import fingerprint
from reviews_dag.standardize.archives import Dump
from reviews_dag.standardize.file_reader import FileReader
from reviews_dag.standardize.model import Source
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.recognition import Recogniser
from reviews_dag.standardize.shard_files import ShardFiles
from reviews_dag.standardize.syntax.batch import Batch, Events, Malformed, UnreadableError
from reviews_dag.standardize.syntax.detection import tables_of
from reviews_dag.standardize.tally import Tally, describe
from reviews_dag.standardize.usual_names import resembles_reviews
from reviews_dag.storage.atomic import atomic_path

REVIEWS_NOT_UNDERSTOOD = "It seems to hold reviews, but its rating or item column is not known."

_FIELDS_LISTED = 300
# Enough to last while a part of the shard is written.
_BLOCKS_AHEAD = 4
_SUMMARY_FILE = "files.json"
_MOST_MALFORMED_BEFORE_A_RECORD = 10_000


class FileSummary(msgspec.Struct):
    """What one data file held. It has no `format` if it was not recognised."""

    file: str
    format: str | None = None
    portal: str | None = None
    domain: Domain | None = None
    records: int = 0
    is_set_aside: bool = True
    note: str | None = None
    fields: list[str] = []


@dataclass(frozen=True)
class ShardTask:
    path: Path
    name: str
    options: PortalOptions
    folder: Path
    items_only: bool = False
    has_spare_core: bool = False

    @property
    def is_done(self) -> bool:
        return (self.folder / _SUMMARY_FILE).exists()

    def summaries(self) -> list[FileSummary]:
        summary = (self.folder / _SUMMARY_FILE).read_bytes()
        return msgspec.json.decode(summary, type=list[FileSummary])


def shard_name(path: Path, name: str, options: PortalOptions, code_version: str) -> str:
    """Changes whenever the shard would: with the file, its options or the code that reads it."""
    status = path.stat()
    reading = options.model_dump(mode="json", exclude={"path"})
    return fingerprint(
        name, status.st_size, status.st_mtime_ns, reading, code_version, duckdb.__version__
    )


def write_shard(task: ShardTask) -> None:
    """Safe to run twice, even at once: the folder appears whole or not at all."""
    if task.is_done:
        return
    try:
        with atomic_path(task.folder) as draft:
            draft.mkdir()
            (draft / _SUMMARY_FILE).write_bytes(msgspec.json.encode(_read_dump(task, draft)))
    except OSError:
        if not task.is_done:
            raise


def _read_dump(task: ShardTask, folder: Path) -> list[FileSummary]:
    dump = Dump(task.path, task.name, scratch=folder)
    shard = ShardFiles(folder, first_record=int(fingerprint(task.name), 16) % 2**62)
    summaries: dict[str, FileSummary] = {}
    for member in dump.members():
        # The cache then takes about as much disk as the dumps do, and plain dumps stay fast.
        shard.compress = dump.is_compressed or member.kind != "stream"
        hints = Recogniser(Source(member.name, task.options, task.items_only))
        for name, events in tables_of(member, hints, task.options.encoding):
            while name in summaries:
                name += " (again)"
            source = Source(name, task.options, task.items_only)
            # A workbook's reader is bound to the thread that opened it.
            is_ahead = task.has_spare_core and member.kind != "workbook"
            try:
                with ThreadPoolExecutor(1) as spare:
                    read = _read_ahead(events, spare) if is_ahead else events
                    summaries[name] = _read_table(source, read, shard)
            except UnreadableError as error:
                raise UserError(f"{name} cannot be read: {error}.") from error
    if dump.ends_early:
        if not any(summary.records for summary in summaries.values()):
            raise dump.damaged(EOFError("it ends before its first record"))
        last = list(summaries.values())[-1]
        last.note = "Its compressed data ends early, so records are missing. Fetch it again."
    shard.close()
    return list(summaries.values())


def _read_ahead(events: Events, spare: ThreadPoolExecutor) -> Events:
    """Unpacks and parses the next blocks while the last is cleaned; Arrow frees the GIL."""
    coming = deque(spare.submit(next, events, None) for _ in range(_BLOCKS_AHEAD))
    while (event := coming.popleft().result()) is not None:
        coming.append(spare.submit(next, events, None))
        yield event


def _read_table(source: Source, events: Events, shard: ShardFiles) -> FileSummary:
    early, first = first_batch(events)
    if first is None:
        if early:
            raise UserError(f"{source.name} holds no sound record: {describe(early[0])}")
        return FileSummary(source.name, note="It holds no records.")
    fields = [".".join(path) for path in first.fields.values()][:_FIELDS_LISTED]
    if (format := Recogniser(source).recognise(first.fields)) is None:
        if not resembles_reviews(first.fields, source):
            return FileSummary(source.name, fields=fields, note="It was not recognised.")
        return FileSummary(source.name, fields=fields, note=REVIEWS_NOT_UNDERSTOOD)
    summary = FileSummary(source.name, format.name, format.portal, format.domain, fields=fields)
    if format.is_set_aside:
        summary.note = f"{format.name} are not used."
        return summary
    tally = Tally(source, shard)
    reader = FileReader(format, source, shard, tally)
    for event in chain(early, [first], events):
        if isinstance(event, Malformed):
            tally.malformed(event)
        else:
            reader.read(event)
    tally.close(format)
    summary.records, summary.note, summary.is_set_aside = tally.records, tally.note, False
    return summary


def first_batch(events: Events) -> tuple[list[Malformed], Batch | None]:
    """The batch that shows a file's format, and the malformed records before it."""
    early: list[Malformed] = []
    for event in events:
        if not isinstance(event, Malformed):
            return early, event
        early.append(event)
        if len(early) > _MOST_MALFORMED_BEFORE_A_RECORD:
            break
    return early, None
