"""Counts, over every row of a table, how often each constraint is broken."""

from dataclasses import dataclass

import duckdb

from reviews_dag.contracts import Table
from reviews_dag.quality.constraints import SCHEMA, Constraint, constraints_of
from reviews_dag.sql import identifier, literal

_SAMPLE_ROWS = 3
_SAMPLE_WIDTH = 60


@dataclass(frozen=True)
class Profile:
    """`content_hash` does not depend on the order of rows or on how they are split into files."""

    table: Table
    rows: int
    content_hash: str
    violations: dict[Constraint, int]


def profile_table(db: duckdb.DuckDBPyConnection, table: Table) -> Profile:
    schema = _schema_constraint(db, table)
    if wrong_columns := _count(db, schema):
        return Profile(table, 0, "", {schema: wrong_columns})
    constraints = constraints_of(table)
    scanned = [constraint for constraint in constraints if constraint.predicate]
    columns = ", ".join(identifier(column.name) for column in table.columns)
    measures = ["count(*)", f"sum(hash({columns}))"]
    measures += [f"count(*) FILTER ({constraint.predicate})" for constraint in scanned]
    rows, content_hash, *counts = db.sql(
        f"SELECT {', '.join(measures)} FROM {identifier(table.name)}"
    ).fetchall()[0]
    violations = {schema: 0, **dict(zip(scanned, counts, strict=True))}
    violations |= {c: _count(db, c) for c in constraints if not c.predicate}
    return Profile(table, rows, f"{rows} {content_hash} {columns}", violations)


def describe_violation(db: duckdb.DuckDBPyConnection, constraint: Constraint, count: int) -> str:
    sample = db.sql(constraint.offenders).limit(_SAMPLE_ROWS)
    lines = [
        ", ".join(
            f"{name}={str(value)[:_SAMPLE_WIDTH]!r}"
            for name, value in zip(sample.columns, row, strict=True)
        )
        for row in sample.fetchall()
    ]
    return "\n    ".join([f'"{constraint.label}" fails for {count:,} row(s), such as:', *lines])


def _count(db: duckdb.DuckDBPyConnection, constraint: Constraint) -> int:
    return int(db.sql(f"SELECT count(*) FROM ({constraint.offenders})").fetchall()[0][0])


def _schema_constraint(db: duckdb.DuckDBPyConnection, table: Table) -> Constraint:
    def listed(names: list[str], types: list[object]) -> str:
        columns = [f"{name} {kind}" for name, kind in zip(names, types, strict=True)]
        return literal(", ".join(columns))

    written = db.view(table.name)
    found = listed(written.columns, list(written.types))
    wanted = listed([c.name for c in table.columns], [db.dtype(c.type) for c in table.columns])
    return Constraint(
        SCHEMA.name,
        f"the columns of {table.name} are the contract's",
        f"SELECT * FROM (SELECT unnest(string_split({found}, ', ')) AS found, "
        f"unnest(string_split({wanted}, ', ')) AS wanted) WHERE found IS DISTINCT FROM wanted",
    )
