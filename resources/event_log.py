"""Dagster's SQLite event log, with the same files but connections that stay open.

The stock class reconnects and syncs the disk three times for each of a run's 900 events, which
takes longer than all the rest of a run with nothing new.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class OpenEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenEventLog":
        return cls(config_value["base_dir"], inst_data)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._engines:
            # Lets Dagster create the shard's tables.
            with super()._connect(shard):
                pass
            self._engines[shard] = sqlalchemy.create_engine(
                self.conn_string_for_shard(shard),
                connect_args={"timeout": _SECONDS_TO_WAIT_FOR_A_WRITER},
            )
            sqlalchemy.event.listen(self._engines[shard], "connect", _sync_at_checkpoints_only)
        with self._engines[shard].begin() as connection:
            yield connection

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()


def _sync_at_checkpoints_only(connection: Any, _: object) -> None:
    # With a write-ahead log a power cut can then lose the last events, but corrupts nothing.
    connection.execute("PRAGMA synchronous = NORMAL")
