"""One table of items with its columns understood and its values in one spelling."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reviews_dag.errors import UserError
from reviews_dag.link import spelling
from reviews_dag.link.roles import Role, id_column, infer_roles

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]

EARTH_RADIUS_M = 6_371_000.0
_PLACEHOLDERS = ["", "[]", "{}", "-", "?", "n/a", "na", "nan", "null", "none", "unknown", "\\n"]
_LONGEST_VALUE = 1000


@dataclass(frozen=True)
class Records:
    """Items sorted by content, so that neither ids nor row order can affect a result.

    Texts are empty and numbers NaN where a value is missing.
    """

    ids: pa.Array
    columns: Mapping[str, pa.Array]
    roles: Mapping[str, Role]
    names: pa.Array
    streets: pa.Array
    houses: pa.Array
    postal_codes: pa.Array
    phones: pa.Array
    years: Floats
    positions: Floats  # points in space, in metres

    def __len__(self) -> int:
        return len(self.ids)

    def headers(self, *roles: Role) -> list[str]:
        """The headers of the columns with one of these roles."""
        return sorted(header for header, role in self.roles.items() if role in roles)

    @property
    def has_places(self) -> bool:
        """Whether the table says where its items are."""
        return bool(
            self.headers(Role.ADDRESS, Role.LATITUDE, Role.PHONE, Role.POSTAL_CODE, Role.TOWN)
        )

    def shown(self, *roles: Role) -> pa.Array:
        """The values of the columns with these roles, as the table spells them."""
        return _joined(self.columns, [h for role in roles for h in self.headers(role)], len(self))


def prepare_records(table: pa.Table | pd.DataFrame, label: str = "the table") -> Records:
    """Read a table of items with any columns. Without an id column, ids are row numbers."""
    if isinstance(table, pd.DataFrame):
        table = _from_pandas(table)
    size = table.num_rows
    columns = {name: _as_text(table.column(i)) for i, name in enumerate(table.column_names)}
    id_header = id_column(pa.table(columns))
    ids = columns.pop(id_header) if id_header else pa.array(np.arange(size)).cast(pa.string())
    _check_ids(ids, label)
    columns = {header: _without_placeholders(columns[header]) for header in sorted(columns)}
    order = pc.sort_indices(_joined(columns, list(columns), size).fill_null(""))
    columns = {header: values.take(order) for header, values in columns.items()}
    roles = infer_roles(columns)

    def values(*wanted: Role) -> pa.Array:
        return _joined(columns, [h for role in wanted for h in roles if roles[h] is role], size)

    streets = spelling.plain_streets(values(Role.HOUSE_NUMBER, Role.ADDRESS))
    years = spelling.years_of_dates(values(Role.YEAR))
    postal_codes = values(Role.POSTAL_CODE)
    if Role.POSTAL_CODE not in roles.values():
        postal_codes = spelling.zip_codes(values(Role.ADDRESS))
    return Records(
        ids=ids.take(order),
        columns=columns,
        roles=roles,
        names=spelling.plain_names(values(Role.NAME)),
        streets=streets,
        houses=spelling.house_numbers(streets),
        postal_codes=spelling.postal_keys(postal_codes),
        phones=spelling.phone_keys(values(Role.PHONE)),
        years=np.where(np.isnan(years), spelling.years_of_titles(values(Role.NAME)), years),
        positions=_positions(values(Role.LATITUDE), values(Role.LONGITUDE)),
    )


def metres_apart(positions: Floats, first: Rows, second: Rows) -> Floats:
    """Great-circle distances between pairs of rows; NaN where a position is missing."""
    step = positions.take(first, axis=0) - positions.take(second, axis=0)
    chord = np.sqrt(np.einsum("ij,ij->i", step, step))
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_M), 1)))


def value_codes(texts: pa.Array) -> Rows:
    """One number for each distinct text, and -1 for an empty one."""
    codes = texts.dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64)
    return np.where(is_filled(texts), codes, -1)


def is_filled(texts: pa.Array) -> NDArray[np.bool_]:
    """Which texts are neither null nor empty."""
    return np.asarray(pc.binary_length(texts).fill_null(0).to_numpy() > 0)


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    arrays = []
    for _, column in frame.items():
        if column.dtype == object:  # may mix numbers, texts and lists
            column = column.map(_cell_text, na_action="ignore")
        arrays.append(pa.array(column, from_pandas=True))
    return pa.Table.from_arrays(arrays, names=[str(name) for name in frame.columns])


def _cell_text(cell: object) -> str:
    return "; ".join(map(str, cell)) if isinstance(cell, list | tuple | np.ndarray) else str(cell)


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.array([_cell_text(cell or "") for cell in column.to_pylist()], pa.string())
    if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(column), column)).as_py():
        column = column.cast(pa.int64(), safe=False)  # phones and codes that gaps made floats
    return column.cast(pa.string()).combine_chunks()


def _without_placeholders(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > _LONGEST_VALUE:
        texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_VALUE)
    is_placeholder = pc.is_in(pc.ascii_lower(texts), pa.array(_PLACEHOLDERS))
    return pc.if_else(is_placeholder, None, texts) if is_placeholder.true_count else texts


def _check_ids(ids: pa.Array, label: str) -> None:
    if not is_filled(ids).all():
        raise UserError(f"Row {np.argmin(is_filled(ids)) + 1} of {label} has no id.")
    counts = pc.value_counts(ids)
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    if len(repeated):
        raise UserError(f"The id {repeated[0].as_py()!r} occurs more than once in {label}.")


def _joined(columns: Mapping[str, pa.Array], headers: list[str], size: int) -> pa.Array:
    if len(headers) <= 1:
        return columns[headers[0]] if headers else pa.nulls(size, pa.string())
    joined = pc.binary_join_element_wise(*(columns[h].fill_null("") for h in headers), " ")
    return pc.ascii_trim_whitespace(joined)


def _positions(latitudes: pa.Array, longitudes: pa.Array) -> Floats:
    north, east = spelling.as_numbers(latitudes), spelling.as_numbers(longitudes)
    # Exports write 0, 0 for an unknown position.
    known = (np.abs(north) <= 90) & (np.abs(east) <= 360) & ((north != 0) | (east != 0))
    north, east = np.radians(np.where(known, north, np.nan)), np.radians(east)
    axes = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return np.asarray(EARTH_RADIUS_M * np.column_stack(axes))
