import itertools
import json
from collections import defaultdict
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from reviews_dag.config import Market
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.shard import ShardTask, write_shard
from reviews_dag.standardize.steps import STANDARDIZE


def as_bytes(content):
    """Bytes or text as they are, a list as JSON lines, a dict as one JSON document."""
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    elif isinstance(content, dict):
        content = json.dumps(content, indent=1)
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads one dump into a shard, and gives its rows before any merging."""
    root, numbers = tmp_path_factory.mktemp("shards"), itertools.count()

    def read(content, name="dump", **options):
        path = root / f"dump{next(numbers)}"
        path.write_bytes(as_bytes(content))
        task = ShardTask(path, name, PortalOptions(**options), path.with_suffix(".shard"))
        write_shard(task)
        rows = {
            kind: [
                row
                for file in sorted(task.folder.glob(f"{kind}-*"))
                for row in pq.ParquetFile(file).read().to_pylist()
            ]
            for kind in ("reviews", "items", "attributes", "rejects")
        }
        ids = {item["record"]: item["item_id"] for item in rows["items"]}
        attributes = defaultdict(dict)
        for row in rows["attributes"]:
            attributes[ids[row["record"]]].setdefault(row["attribute"], []).append(row["value"])
        return SimpleNamespace(**rows | {"attributes": attributes, "files": task.summaries()})

    return read


@pytest.fixture
def standardize(tmp_path, run_step):
    """Writes files into a market's folder (None removes one) and runs the step with its checks."""

    def standardize(files, folder="dumps", **options):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_bytes(as_bytes(content))
        market = Market(name="test", path=str(tmp_path / folder), **options)
        build = run_step(STANDARDIZE, {}, market)
        build.rows = lambda query: build.db.sql(query).fetchall()
        return build

    return standardize
