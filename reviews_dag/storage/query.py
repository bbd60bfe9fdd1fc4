"""Users' own SQL over a workspace: it can read the published tables and do nothing else."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from reviews_dag.errors import UserError
from reviews_dag.progress import say
from reviews_dag.settings import Settings
from reviews_dag.sql import literal
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.storage.views import connect, create_market_views
from reviews_dag.storage.workspace import Workspace


@contextmanager
def read_only_query(
    workspace: Workspace, query: str, market: str | None = None
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The query's rows over one market or, given none, over all."""
    folders = workspace.choose_markets(market)
    with ExitStack() as stack:
        snapshots = [stack.enter_context(Snapshot(workspace, f.name)) for f in folders]
        spill = Path(stack.enter_context(TemporaryDirectory()))
        db = stack.enter_context(connect(Settings(), spill))
        for snapshot in snapshots:
            snapshot.require_named_in(query)
        if synthetic := [s.market for s in snapshots if s.manifest.synthetic]:
            say(f"Synthetic data: {', '.join(synthetic)}")
        create_market_views(db, [(s.location, s.manifest) for s in snapshots])
        tables = str(workspace.root / "markets")
        db.execute(
            f"SET allowed_directories = [{literal(tables)}, {literal(glob.escape(tables))}];"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        try:
            statements = db.extract_statements(query)
            if not statements or statements[-1].type != duckdb.StatementType.SELECT:
                raise UserError("The tables are read-only: give one SELECT statement.")
            if len(statements) > 1:
                raise UserError("Give one SELECT statement at a time.")
            yield db.sql(query)
        except duckdb.Error as error:
            raise UserError(str(error)) from error
