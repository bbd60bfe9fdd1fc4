"""What a step's function works with: its inputs, a place for its outputs, and what it reports."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from reviews_dag.charts import Chart
from reviews_dag.config import Market
from reviews_dag.contracts import Folder, Table
from reviews_dag.progress import say
from reviews_dag.shards import ShardRunner
from reviews_dag.sql import identifier, parquet_scan
from reviews_dag.steps import Step
from reviews_dag.storage.atomic import share_file
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.views import create_view

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


@dataclass
class Build:
    """One execution of one step for one market.

    db: in-memory DuckDB with a view for each input table, and for each table once written.
    edits: the user's own files for this market. Read only; it may not exist.
    cache: this step's folder that lasts from run to run. The step prunes it.
    scratch: an empty folder, removed after the step.
    upstream: the run's results so far; only a step that `summarizes` may depend on it.
    """

    step: Step
    market: Market
    db: duckdb.DuckDBPyConnection
    edits: Path
    cache: Path
    scratch: Path
    destination: Path
    upstream: Manifest
    input_folders: Mapping[str, Path] = field(default_factory=dict)
    published_folders: Mapping[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    figures: dict[str, float | int | str] = field(default_factory=dict)
    charts: list[Chart] = field(default_factory=list)
    verdicts: dict[tuple[str, str], tuple[bool, str]] = field(default_factory=dict)

    @property
    def shards(self) -> ShardRunner:
        return ShardRunner(self.market.settings)

    def source(self, name: str) -> Path:
        """The folder of an input: a model's files, or a table's Parquet files."""
        return self.input_folders[name]

    def previous(self, name: str) -> Path | None:
        """The folder of an output as last published, or None on a market's first run."""
        return self.published_folders.get(name)

    def previous_table(self, name: str) -> duckdb.DuckDBPyRelation | None:
        folder = self.previous(name)
        if folder is None:
            return None
        return self.db.sql(f"FROM {parquet_scan(sorted(folder.glob('*.parquet')))}")

    def write(
        self,
        table: Table,
        rows: str
        | duckdb.DuckDBPyRelation
        | pa.Table
        | pa.RecordBatchReader
        | pd.DataFrame
        | list[dict[str, object]],
    ) -> None:
        """Add rows to an output table: a query, a relation of `db`, Arrow, pandas or dicts.

        Columns are taken by name and cast to the contract's types; others are dropped, and
        nullable ones may be left out.
        """
        if isinstance(rows, list):
            if not rows:
                return
            rows = _dicts_to_arrow(rows)
        if isinstance(rows, str):
            relation = self.db.sql(rows)
        elif isinstance(rows, duckdb.DuckDBPyRelation):
            relation = rows
        elif hasattr(rows, "iloc"):
            relation = self.db.from_df(rows)
        else:
            relation = self.db.from_arrow(rows)
        present = set(relation.columns)
        typed = ", ".join(
            f"CAST({identifier(c.name) if c.name in present or not c.nullable else 'NULL'} "
            f"AS {c.type}) AS {identifier(c.name)}"
            for c in table.columns
        )
        relation.project(typed).write_parquet(str(self._next_file(table)), compression="snappy")
        create_view(self.db, table.name, self.files(table))

    def adopt(self, table: Table, files: Iterable[Path]) -> None:
        """Add Parquet files that have the contract's columns, without rewriting them.

        They are linked, so never change them in place; replacing or deleting them is fine.
        """
        for file in files:
            share_file(file, self._next_file(table))
        if written := self.files(table):
            create_view(self.db, table.name, written)

    def folder(self, output: Folder | Table) -> Path:
        """Where to put the files of a `Folder` output."""
        path = self.destination / output.name
        path.mkdir(exist_ok=True)
        return path

    def files(self, table: Table) -> list[Path]:
        return sorted(self.folder(table).glob("*.parquet"))

    def note(self, sentence: str) -> None:
        """Say, in the run and in the report, what was done or why it could not be."""
        self.notes.append(sentence)
        say(f"  {sentence}")

    def finding(self, sentence: str) -> None:
        """A result in plain words, for the report. Give the most important first."""
        self.findings.append(sentence)

    def figure(self, label: str, value: float | int | str) -> None:
        """A key figure for the Dagster UI and the report."""
        self.figures[label] = value

    def chart(self, chart: Chart) -> None:
        self.charts.append(chart)

    def verdict(self, output: Folder | Table, check: str, passed: bool, detail: str = "") -> None:
        """Decide one of the output's declared `checks`."""
        if check not in {declared.name for declared in output.checks}:
            raise KeyError(f"{output.name} declares no check {check!r}")
        self.verdicts[output.name, check] = (bool(passed), detail)

    def _next_file(self, table: Table) -> Path:
        return self.folder(table) / f"{len(self.files(table)):06}.parquet"


def _dicts_to_arrow(rows: list[dict[str, object]]) -> pa.Table:
    import pyarrow as pa

    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: [row.get(name) for row in rows] for name in names})
