"""Keeps what an extractor found in each text, so that only new text goes through it.

The cache is a folder of Parquet shards for one extractor and domain. A shard has one row per
text, found by the text's MD5, with its sentences and mentions as lists. Shards appear whole or
not at all, so a killed run loses only those that were in progress.
"""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from reviews_dag.aspects.english import extract_english
from reviews_dag.aspects.extraction import Extractor
from reviews_dag.domains import Domain
from reviews_dag.hashing import fingerprint
from reviews_dag.shards import ShardRunner
from reviews_dag.sql import literal, parquet_scan
from reviews_dag.storage.atomic import atomic_path, remove

TEXTS_PER_SHARD = 1000
TEXTS_PER_MERGED_SHARD = 100_000
MOST_SMALL_SHARDS = 8

_FORMAT = 1
_SHARDS = "shard-*.parquet"


@dataclass(frozen=True)
class ShardTask:
    extractor: Extractor
    domain: Domain
    texts: Path
    results: Path


def extract_shard(task: ShardTask) -> None:
    """The one unit of work, here or on a cluster. Running it twice does no harm."""
    if task.results.exists():
        return
    with pq.ParquetFile(task.texts) as file:
        texts = file.read(use_threads=False)
    languages, found = extract_english(task.extractor, texts["text"].to_pylist(), task.domain)
    results = {
        "text_hash": texts["text_hash"],
        "language": languages,
        "sentences": _list_per_text(found.sentences, len(texts)),
        "mentions": _list_per_text(_one_row_per_mention(found.mentions), len(texts)),
    }
    with atomic_path(task.results) as draft:
        pq.write_table(pa.table(results), draft)


def _one_row_per_mention(mentions: pa.Table) -> pa.Table:
    """An extractor repeats a term for each of its opinions; the tables keep the first."""
    identity = ["text_index", "sentence_index", "kind", "start", "category", "polarity"]
    numbered = mentions.select(identity).append_column("row", pa.array(np.arange(len(mentions))))
    firsts = numbered.group_by(identity, use_threads=False).aggregate([("row", "min")])
    return mentions.take(np.sort(firsts["row_min"].to_numpy()))


def _list_per_text(rows: pa.Table, text_count: int) -> pa.ListArray:
    offsets = np.searchsorted(rows["text_index"].to_numpy(), np.arange(text_count + 1))
    fields = rows.drop_columns("text_index")
    records = pa.StructArray.from_arrays(
        [column.combine_chunks() for column in fields.columns], fields.column_names
    )
    return pa.ListArray.from_arrays(offsets.astype(np.int32), records)


class Update(NamedTuple):
    """How many reviews the cache now covers, and how many texts had to be extracted for that."""

    reviews: int
    extracted: int


@dataclass(frozen=True)
class ExtractionCache:
    """`root` is the cache's own: whatever other extractors left there is removed."""

    db: duckdb.DuckDBPyConnection
    root: Path
    extractor: Extractor
    domain: Domain

    def update(self, reviews: str, scratch: Path, runner: ShardRunner) -> Update:
        """Make the cache hold exactly the texts of a query over `portal, review_id, text`.

        If there are any, the view `extracted` then has `portal, review_id, language, sentences,
        mentions` for each review.
        """
        folder = self._claim_folder()
        self.db.execute(f"""
            CREATE OR REPLACE TEMP TABLE review_hashes AS
            SELECT portal, review_id, unhex(md5(text)) AS text_hash FROM ({reviews})
        """)
        self._index(folder)
        tasks, extracted = [], 0
        for batch in self._new_texts(reviews):
            name = f"shard-{uuid.uuid4().hex}.parquet"
            pq.write_table(pa.table(batch), scratch / name)
            tasks.append(ShardTask(self.extractor, self.domain, scratch / name, folder / name))
            extracted += len(batch)
        runner.map(extract_shard, tasks, "extracting aspects")
        self._compact(folder)
        if shards := sorted(folder.glob(_SHARDS)):
            self.db.execute(f"""
                CREATE OR REPLACE TEMP VIEW extracted AS
                FROM {parquet_scan(shards)} JOIN review_hashes USING (text_hash)
            """)
        return Update(len(self.db.table("review_hashes")), extracted)

    def _claim_folder(self) -> Path:
        shared_code = [Path(__file__).with_stem(n) for n in ("language", "lexicon", "sentences")]
        libraries = [version(name) for name in ("pycld2", "sentencex", "textblob")]
        name = fingerprint(self.extractor.fingerprint, self.domain, shared_code, libraries, _FORMAT)
        folder = self.root / name
        folder.mkdir(parents=True, exist_ok=True)
        for other in set(self.root.iterdir()) - {folder}:
            remove(other)
        return folder

    def _index(self, folder: Path) -> list[Path]:
        """Fill `cached` with each current text and the position of one shard that holds it."""
        shards = sorted(folder.glob(_SHARDS))
        self.db.execute("CREATE OR REPLACE TEMP TABLE cached (text_hash BLOB, shard INTEGER)")
        if shards:
            # A run killed while merging leaves a text in two shards.
            self.db.execute(f"""
                INSERT INTO cached
                SELECT text_hash, min(shard)
                FROM (SELECT text_hash, file_index AS shard FROM {parquet_scan(shards)})
                SEMI JOIN review_hashes USING (text_hash)
                GROUP BY text_hash
            """)
        return shards

    def _new_texts(self, reviews: str) -> Iterator[pa.RecordBatch]:
        self.db.execute("""
            CREATE OR REPLACE TEMP TABLE uncached AS
            SELECT DISTINCT ON (text_hash) * FROM review_hashes ANTI JOIN cached USING (text_hash)
        """)
        new = f"SELECT text_hash, text FROM ({reviews}) JOIN uncached USING (portal, review_id)"
        yield from self.db.sql(new).to_arrow_reader(TEXTS_PER_SHARD)

    def _compact(self, folder: Path) -> None:
        """Rewrite the shards that hold texts no longer wanted, and merge the small ones."""
        shards = self._index(folder)
        wanted = dict(self.db.sql("SELECT shard, count(*) FROM cached GROUP BY shard").fetchall())
        sizes = [wanted.get(number, 0) for number in range(len(shards))]
        rewrite = {n for n, size in enumerate(sizes) if size < pq.read_metadata(shards[n]).num_rows}
        small = {n for n, size in enumerate(sizes) if size < TEXTS_PER_MERGED_SHARD // 2}
        if len(small) > MOST_SMALL_SHARDS:
            rewrite |= small
        for group in _groups(sorted(rewrite), sizes):
            if holders := [number for number in group if sizes[number]]:
                self._merge(folder, {number: shards[number] for number in holders})
            for number in group:
                shards[number].unlink()

    def _merge(self, folder: Path, shards: dict[int, Path]) -> None:
        numbers = ", ".join(map(str, shards))
        with atomic_path(folder / f"shard-{uuid.uuid4().hex}.parquet") as draft:
            self.db.execute(f"""
                COPY (
                    SELECT old.* EXCLUDE (shard)
                    FROM (
                        SELECT *, [{numbers}][file_index::INTEGER + 1] AS shard
                        FROM {parquet_scan(shards.values())}
                    ) AS old
                    SEMI JOIN (FROM cached WHERE shard IN ({numbers})) USING (text_hash, shard)
                ) TO {literal(draft)} (FORMAT parquet, ROW_GROUP_SIZE 10000)
            """)


def _groups(numbers: list[int], sizes: list[int]) -> Iterator[list[int]]:
    group: list[int] = []
    total = 0
    for number in numbers:
        if group and total + sizes[number] > TEXTS_PER_MERGED_SHARD:
            yield group
            group, total = [], 0
        group.append(number)
        total += sizes[number]
    if group:
        yield group
