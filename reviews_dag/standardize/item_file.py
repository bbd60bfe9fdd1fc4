"""Reads one file of items without a workspace, in any format that a market may hold."""

import tempfile
from pathlib import Path

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.progress import say
from reviews_dag.settings import Settings
from reviews_dag.standardize import messages
from reviews_dag.standardize.merge.items import merge_items
from reviews_dag.standardize.merge.records import count, open_shards
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.shard import ShardTask, write_shard
from reviews_dag.storage.views import connect


def read_items(
    path: str | Path, portal: str | None = None, options: PortalOptions | None = None
) -> tuple[pa.Table, pa.Table]:
    """The file's `items` and `item_attributes`; `portal` is the file's name unless given.

    Every column without a role becomes an attribute. Records that share an id are merged, and
    malformed ones are reported on stderr.

        items, attributes = read_items("zagat.csv")
    """
    path = Path(path)
    with tempfile.TemporaryDirectory() as scratch, connect(Settings()) as db:
        task = ShardTask(path, path.name, options or PortalOptions(), Path(scratch, "shard"), True)
        write_shard(task)
        open_shards(db, {portal or path.name: [task.folder]})
        if not count(db, "read_items"):
            raise UserError(messages.no_items(task.summaries()))
        merge_items(db)
        faults = db.sql(
            "SELECT reason, count(*), min(line) FROM read_rejects GROUP BY 1 ORDER BY 3"
        )
        for reason, number, line in faults.fetchall():
            say(f"{path}: skipped {number:,} record(s), the first on line {line}: {reason}.")
        items = db.sql("SELECT * EXCLUDE (alias) FROM merged_items ORDER BY item_id")
        attributes = db.sql("SELECT *, 'source' AS origin FROM merged_attributes ORDER BY ALL")
        return items.to_arrow_table(), attributes.to_arrow_table()
