import numpy as np
import pandas as pd
import pyarrow as pa
import pytest


@pytest.fixture(scope="session")
def cells():
    """Make an attribute table from a frame for each portal, whose index holds the item ids."""

    def make(**portals):
        rows = [
            {"portal": portal, "item_id": str(item), "attribute": name, "value": str(value)}
            for portal, frame in portals.items()
            for name, column in pd.DataFrame(frame).items()
            for item, value in column.explode().dropna().items()
        ]
        return pa.Table.from_pylist(rows)

    return make


@pytest.fixture(scope="session")
def links():
    """Link the items 0, 1, ... of two portals to their namesakes."""

    def make(count, left="a", right="b", score=1.0):
        ids = pa.array(map(str, range(count)), pa.string())
        sides = {"left_portal": pa.repeat(left, count), "right_portal": pa.repeat(right, count)}
        return pa.table(
            {**sides, "left_id": ids, "right_id": ids, "score": pa.repeat(score, count)}
        )

    return make


@pytest.fixture(scope="session")
def restaurants():
    """Items whose style decides `alcohol` and `seats`; `wifi` is noise."""
    random = np.random.default_rng(0)
    style = random.integers(6, size=600)
    return pd.DataFrame(
        {
            "style": [f"style {n}" for n in style],
            "alcohol": np.array(["none", "beer", "bar"])[style % 3],
            "seats": (20 * style + random.integers(10, size=600)).astype(str),
            "wifi": np.where(random.random(600) < 0.85, "free", "no"),
        }
    )
