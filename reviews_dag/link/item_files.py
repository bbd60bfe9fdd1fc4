"""Read a file of items for linking."""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.link.item_tables import MOST_ATTRIBUTES, wide_table
from reviews_dag.link.roles import id_column, is_key
from reviews_dag.standardize.item_file import read_items
from reviews_dag.standardize.user_table import read_user_table

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".parquet"}


def read_item_table(path: Path) -> pa.Table:
    """One row an item, with its id in the column `id`.

    A plain table with one row for each id is linked as it is, which is many times faster. Anything
    else, such as a portal's nested dump, is standardized first.
    """
    if _TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes}:
        with suppress(UserError):  # standardizing skips malformed rows, or names the fault
            table = read_user_table(path)
            header = id_column(table)
            if header and is_key(table[header]) and 1 < table.num_columns <= MOST_ATTRIBUTES:
                return table.rename_columns({header: "id"})
    return wide_table(*read_items(path))
