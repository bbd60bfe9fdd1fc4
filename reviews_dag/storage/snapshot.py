"""Read access to one consistent version of a market."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import duckdb

from reviews_dag.errors import UserError
from reviews_dag.progress import say
from reviews_dag.settings import Settings
from reviews_dag.sql import identifier
from reviews_dag.storage.leases import lease_latest
from reviews_dag.storage.manifest import StepResult
from reviews_dag.storage.views import connect, create_market_views
from reviews_dag.storage.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa


class Snapshot:
    """The results published when it was opened; later runs do not change what it shows.

    with Snapshot("workspace", "hotels") as hotels:
        hotels.db.sql("SELECT avg(rating) FROM reviews").show()
    """

    def __init__(self, workspace: Workspace | str | Path, market: str | None = None) -> None:
        self.workspace = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
        self.location = self.workspace.choose_market(market)
        self.market = self.location.name
        self.edits = self.location.edits
        self.manifest, self._lease = lease_latest(self.location)
        self._announced: set[str] = set()

    @cached_property
    def db(self) -> duckdb.DuckDBPyConnection:
        """An in-memory database with a view for each table."""
        db = connect(Settings())
        create_market_views(db, [(self.location, self.manifest)])
        return db

    def require(self, *outputs: str) -> None:
        """Fail clearly unless these were built; say on stderr if any is not current."""
        for name in outputs:
            results = self._results_holding(name)
            if not results:
                raise UserError(
                    f"Market {self.market} has no {name} yet. Finish a run with `reviews-dag run`."
                )
            for result in results:
                self._announce_age(name, result)

    def require_named_in(self, query: str) -> None:
        self.require(*(word for word in re.findall(r"\w+", query.lower()) if self.has(word)))

    def has(self, output: str) -> bool:
        return bool(self._results_holding(output))

    def table(self, name: str) -> pa.Table:
        self.require(name)
        return self.db.sql(f"FROM {identifier(name)}").to_arrow_table()

    def folder(self, name: str) -> Path:
        """The files of a `Folder` output, such as a model."""
        self.require(name)
        return self.location.path / self.manifest.producers()[name].folder / name

    def close(self) -> None:
        self._lease.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results_holding(self, name: str) -> list[StepResult]:
        return [
            result
            for output, result in self.manifest.producers().items()
            if name in (output, result.outputs[output].part_of)
        ]

    def _announce_age(self, name: str, result: StepResult) -> None:
        if result.step in self._announced:
            return
        self._announced.add(result.step)
        built = f"{name} of {self.market} (step {result.step}) dates from "
        built += f"{result.built_at:%Y-%m-%d %H:%M} UTC"
        if result.step in self.manifest.stale_steps():
            say(f"Stale: {built}, and its inputs have changed since. Finish a run to update it.")
        elif result.step in self.manifest.kept_steps():
            say(f"Note: {built}; it follows the slower schedule.")
