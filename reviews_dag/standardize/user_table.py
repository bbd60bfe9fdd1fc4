"""Reads the small tables that users write by hand: labels, overrides and lists of pairs."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.errors import UserError
from reviews_dag.standardize.archives import Dump
from reviews_dag.standardize.fields import Fields, key
from reviews_dag.standardize.syntax.batch import Events, Malformed, UnreadableError
from reviews_dag.standardize.syntax.detection import tables_of
from reviews_dag.standardize.syntax.hints import Hints


def read_user_table(
    path: str | Path, required: tuple[str, ...] = (), line_column: str | None = None
) -> pa.Table:
    """A CSV, TSV, xlsx, JSON or Parquet file as trimmed text columns, with null for blank cells.

    Headers are lower-cased, with "_" for spaces. Those that are `required` are found in any
    spelling ("User ID", "userId") and named as asked. `line_column` adds each row's line number.
    A malformed row is an error: nothing that the user wrote is dropped.

        read_user_table("pairs.csv", required=("user_id", "item_id"))
    """
    path = Path(path)
    hints = _Required(required)
    problem = f"{path} holds no table."
    for member in Dump(path, str(path)).members():
        for name, events in tables_of(member, hints, encoding=None):
            try:
                table = _collect(name, events, required, line_column)
            except UnreadableError as error:
                raise UserError(f"{name} cannot be read: {error}.") from error
            if table is None:
                continue
            if not (missing := [name for name in required if name not in table.column_names]):
                return table
            found = ", ".join(column for column in table.column_names if column != line_column)
            problem = f"{name} has no column {', '.join(missing)}. Its columns are: {found[:300]}."
    raise UserError(problem)


class _Required(Hints):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._keys = set(map(key, names))

    def understands(self, fields: Fields) -> bool:
        return bool(self._keys) and self._keys <= fields.keys()


def _collect(
    name: str, events: Events, required: tuple[str, ...], line_column: str | None
) -> pa.Table | None:
    spelled = {key(column): column for column in required}
    pieces = []
    for event in events:
        if isinstance(event, Malformed):
            raise UserError(f"{name}, line {event.line}: {event.reason}.")
        columns = {
            spelled.get(field) or "_".join(" ".join(path).lower().split()): event.column(path)
            for field, path in event.fields.items()
        }
        columns = {column: _trimmed(values) for column, values in columns.items()}
        if line_column:
            columns[line_column] = pa.array(event.lines, pa.int64())
        pieces.append(pa.table(columns))
    return pa.concat_tables(pieces, promote_options="default") if pieces else None


def _trimmed(values: pa.Array) -> pa.Array:
    values = pc.utf8_trim_whitespace(values)
    return pc.if_else(pc.equal(values, ""), None, values)
