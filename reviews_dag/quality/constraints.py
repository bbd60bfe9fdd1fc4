"""Turns a table's contract into named checks, each made of constraints that SQL can count."""

from dataclasses import dataclass

from reviews_dag.contracts import Check, Column, Folder, Output, Reference, Table
from reviews_dag.sql import identifier, literal

SCHEMA = Check("schema", "The columns and their types are those of the contract.")
VALUES = Check("values", "Values are present where required, in range, and meet any user's suite.")
KEY = Check("key", "No two rows share a key.")
REFERENCES = Check("references", "Every id that points at another table is found there.")
FILES = Check("files", "The folder holds every file that it promises, or none.")


@dataclass(frozen=True)
class Constraint:
    """`offenders` selects the rows that break it; `predicate` does so within the table's scan."""

    check: str
    label: str
    offenders: str
    predicate: str | None = None


def checks_of(output: Output) -> list[Check]:
    """Every check that is reported for the output."""
    if isinstance(output, Folder):
        return [FILES, *output.checks]
    return [
        SCHEMA,
        VALUES,
        *([KEY] if output.key else []),
        *([REFERENCES] if output.references else []),
        *(Check(rule.name, rule.description) for rule in output.rules),
        *output.checks,
    ]


def constraints_of(table: Table) -> list[Constraint]:
    name = identifier(table.name)
    constraints = [
        Constraint(VALUES.name, label, f"FROM {name} WHERE {predicate}", predicate)
        for column in table.columns
        for label, predicate in _value_constraints(column)
    ]
    if table.key:
        key = ", ".join(map(identifier, table.key))
        repeated = f"SELECT {key}, count(*) AS times FROM {name} GROUP BY ALL HAVING count(*) > 1"
        constraints.append(Constraint(KEY.name, f"({', '.join(table.key)}) is unique", repeated))
    constraints += [_reference_constraint(name, reference) for reference in table.references]
    constraints += [Constraint(r.name, r.description.rstrip("."), r.offenders) for r in table.rules]
    return constraints


def _value_constraints(column: Column) -> list[tuple[str, str]]:
    name = identifier(column.name)
    found = []
    if not column.nullable:
        found.append(("is present", f"{name} IS NULL"))
    if column.type.upper() in ("DOUBLE", "FLOAT", "REAL"):
        found.append(("is finite", f"NOT isfinite({name})"))
    low, high = column.between or (None, None)
    if low is not None:
        found.append((f"is at least {low}", f"{name} < {low}"))
    if high is not None:
        found.append((f"is at most {high}", f"{name} > {high}"))
    if column.one_of:
        allowed = ", ".join(map(literal, column.one_of))
        found.append((f"is one of {', '.join(column.one_of)}", f"{name} NOT IN ({allowed})"))
    return [(f"{column.name} {label}", predicate) for label, predicate in found]


def _reference_constraint(table: str, reference: Reference) -> Constraint:
    own = [f"own.{identifier(column)}" for column in reference.columns]
    theirs = [f"target.{identifier(c)}" for c in reference.target_columns or reference.columns]
    matches = " AND ".join(f"{left} = {right}" for left, right in zip(own, theirs, strict=True))
    given = " AND ".join(f"{column} IS NOT NULL" for column in own)
    return Constraint(
        REFERENCES.name,
        f"({', '.join(reference.columns)}) is in {reference.table}",
        f"SELECT {', '.join(own)} FROM {table} AS own "
        f"ANTI JOIN {identifier(reference.table)} AS target ON {matches} WHERE {given}",
    )
