import pyarrow as pa
import pytest

from reviews_dag.link.linker import link_tables
from reviews_dag.synthetic.places import place_pair


@pytest.fixture(scope="session")
def places():
    return place_pair(400, seed=3)


@pytest.fixture(scope="session")
def table():
    """Make a table from a header and rows, each a text with "|" between its cells."""

    def make(header, *rows):
        names = header.split("|")
        cells = [[cell or None for cell in row.split("|")] for row in rows]
        return pa.table(
            {n: pa.array([row[i] for row in cells], "str") for i, n in enumerate(names)}
        )

    return make


@pytest.fixture(scope="session")
def id_pairs():
    return lambda links: set(
        zip(*links.select(["left_id", "right_id"]).to_pydict().values(), strict=True)
    )


@pytest.fixture(scope="session")
def linked(id_pairs):
    return lambda left, right, **options: id_pairs(link_tables(left, right, **options))
