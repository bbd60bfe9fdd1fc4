import shutil
from dataclasses import dataclass, field

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviews_dag.aspects import extraction_cache
from reviews_dag.aspects.baseline import VocabularyExtractor
from reviews_dag.aspects.extraction_cache import ExtractionCache
from reviews_dag.settings import Settings
from reviews_dag.shards import ShardRunner

TEXTS = [f"Great soup number {number}. Rude staff." for number in range(12)] + [" ", "Очень вкусно"]


@dataclass
class Recording:
    fingerprint: str = "one"
    seen: list = field(default_factory=list)
    limit: int = 1000

    def extract(self, texts, domain):
        if len(self.seen) >= self.limit:
            raise KeyboardInterrupt
        self.seen += texts
        return VocabularyExtractor().extract(texts, domain)


@pytest.fixture(autouse=True)
def tiny_shards(monkeypatch):
    monkeypatch.setattr(extraction_cache, "TEXTS_PER_SHARD", 2)
    monkeypatch.setattr(extraction_cache, "TEXTS_PER_MERGED_SHARD", 8)
    monkeypatch.setattr(extraction_cache, "MOST_SMALL_SHARDS", 2)


@pytest.fixture
def update(tmp_path_factory):
    db = duckdb.connect()

    def run(root, texts, extractor=None, cores=1):
        columns = {"portal": ["p"] * len(texts), "review_id": range(len(texts)), "text": texts}
        db.register(
            "reviews",
            pa.table(
                columns, pa.schema(dict.fromkeys(columns, pa.string()) | {"review_id": pa.int64()})
            ),
        )
        cache = ExtractionCache(db, root, extractor or Recording(), "restaurants")
        scratch = tmp_path_factory.mktemp("scratch")
        done = cache.update("FROM reviews", scratch, ShardRunner(Settings(cores=cores)))
        return db.sql("FROM extracted ORDER BY review_id").fetchall() if done.reviews else []

    return run


def shard_sizes(root):
    return [pq.read_metadata(file).num_rows for file in root.rglob("*.parquet")]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(series=st.lists(st.lists(st.sampled_from(TEXTS), max_size=14), min_size=2, max_size=4))
def test_any_series_of_updates_equals_a_fresh_one(series, update, tmp_path_factory):
    root, before = tmp_path_factory.mktemp("cache"), set()
    for texts in series:
        extractor = Recording()
        rows = update(root, texts, extractor)
        assert sorted(extractor.seen) == sorted(set(texts) - before - set(TEXTS[-2:]))
        assert sum(shard_sizes(root)) == len(set(texts))
        before = set(texts)
    assert rows == update(tmp_path_factory.mktemp("fresh"), series[-1])


def test_an_interrupted_update_resumes_from_its_last_shard(update, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        update(tmp_path / "cache", TEXTS[:12], Recording(limit=8))
    resumed = Recording()
    assert update(tmp_path / "cache", TEXTS[:12], resumed) == update(tmp_path / "fresh", TEXTS[:12])
    assert len(resumed.seen) == 4


def test_an_interrupted_merge_duplicates_nothing(update, tmp_path):
    expected = update(tmp_path, TEXTS)
    shard = next(tmp_path.rglob("*.parquet"))
    shutil.copy(shard, shard.with_name("shard-copy.parquet"))
    assert update(tmp_path, TEXTS) == expected
    assert sum(shard_sizes(tmp_path)) == len(TEXTS)


def test_small_shards_do_not_pile_up(update, tmp_path):
    for count in range(1, 13):
        update(tmp_path, TEXTS[:count])
        assert sum(size < 4 for size in shard_sizes(tmp_path)) <= 2


def test_another_extractor_starts_afresh_and_leaves_nothing_old(update, tmp_path):
    update(tmp_path, TEXTS[:3])
    other = Recording(fingerprint="two")
    update(tmp_path, TEXTS[:3], other)
    assert len(other.seen) == sum(shard_sizes(tmp_path)) == 3


def test_worker_processes_give_the_same_results(update, tmp_path):
    pooled = update(tmp_path / "pool", TEXTS, VocabularyExtractor(), cores=2)
    assert pooled == update(tmp_path / "alone", TEXTS)
