"""Turn the `items` and `item_attributes` tables into one wide table a portal."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.link.labels import Item

_ITEM_COLUMNS = (
    "name",
    "address",
    "postal_code",
    "phone",
    "latitude",
    "longitude",
    "city",
    "region",
)
MOST_ATTRIBUTES = 30
_DESCRIBED_CHARACTERS = 120


def wide_table(items: pa.Table, attributes: pa.Table) -> pa.Table:
    """One portal's items, with a column for each of the attributes that best tell them apart."""
    kept = [name for name in _ITEM_COLUMNS if name in items.column_names]
    table = items.select(["item_id", *kept]).rename_columns(["id", *kept])
    with duckdb.connect() as db:
        db.register("attributes", attributes)
        names = db.execute(
            """SELECT attribute FROM attributes GROUP BY attribute
            ORDER BY count(DISTINCT value) DESC, count(*) DESC, attribute LIMIT ?""",
            [MOST_ATTRIBUTES],
        ).fetchall()
        for (name,) in names:
            values = db.sql(
                """SELECT item_id, array_to_string(list_sort(list(value)), '; ') AS value
                FROM attributes WHERE attribute = ? GROUP BY item_id""",
                params=[name],
            ).to_arrow_table()
            rows = pc.index_in(table["id"], values["item_id"].combine_chunks())
            header = f"other {name}" if name in table.column_names else name
            table = table.append_column(header, values["value"].take(rows))
    return table


def portal_tables(items: pa.Table, attributes: pa.Table, first: str | None) -> dict[str, pa.Table]:
    """A wide table for each portal: `first`, then the others by name."""
    portals = sorted(items["portal"].unique().tolist(), key=lambda name: (name != first, name))
    return {
        portal: wide_table(*(t.filter(pc.field("portal") == portal) for t in (items, attributes)))
        for portal in portals
    }


def describe_items(tables: dict[str, pa.Table], pairs: pa.Table) -> dict[Item, str]:
    """One line about each item that occurs in these pairs."""
    ids = pa.array(pairs["left_id"].to_pylist() + pairs["right_id"].to_pylist(), pa.string())
    descriptions = {}
    for portal, table in tables.items():
        for row in table.filter(pc.is_in(table["id"], ids)).to_pylist():
            item_id = row.pop("id")
            values = [str(v)[:_DESCRIBED_CHARACTERS] for v in row.values() if v not in (None, "")]
            descriptions[portal, item_id] = " | ".join(values[:10])
    return descriptions
