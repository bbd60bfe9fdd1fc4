"""Item attributes as a sparse matrix of values and a dense one of numbers."""

from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from reviews_dag.train.arrays import Floats, Sparse, tally
from reviews_dag.train.ratings import Index

_BINS = 8
_NUMBERS = 8

_RANKED = f"""
CREATE TABLE ranked AS
WITH given AS (
    SELECT item, attribute::VARCHAR AS attribute, lower(value::VARCHAR) AS value,
           max(weight)::DOUBLE AS weight
    FROM source JOIN known ON source.item_id::VARCHAR = known.item_id
    WHERE value IS NOT NULL AND weight > 0
    GROUP BY ALL
), parsed AS (
    SELECT *, coalesce(try_cast(value AS DOUBLE), epoch(try_cast(value AS DATE))) AS number
    FROM given
), numeric AS (
    SELECT attribute FROM parsed GROUP BY attribute
    HAVING count(DISTINCT number) > {_BINS} AND count(number) >= 0.9 * count(*)
)
SELECT item, attribute, value, weight,
       CASE WHEN attribute IN (FROM numeric) AND isfinite(number) THEN
           percent_rank() OVER (PARTITION BY attribute, isfinite(number) ORDER BY number)
       END AS rank
FROM parsed
"""

# A value that one item alone has says nothing about any other item.
_VALUES = f"""
WITH binned AS (
    SELECT item, attribute, max(weight) AS weight,
           if(rank IS NULL, value, 'bin ' || least(floor(rank * {_BINS}), {_BINS - 1})) AS label
    FROM ranked GROUP BY ALL
), shared AS (
    SELECT attribute, label,
           row_number() OVER (ORDER BY count(*) DESC, attribute, label) - 1 AS position
    FROM binned GROUP BY attribute, label HAVING count(*) > 1
)
SELECT item, position, weight FROM binned JOIN shared USING (attribute, label)
"""

_RANKS = f"""
WITH fullest AS (
    SELECT attribute, row_number() OVER (ORDER BY count(*) DESC, attribute) - 1 AS position
    FROM ranked WHERE rank IS NOT NULL GROUP BY attribute QUALIFY position < {_NUMBERS}
)
SELECT item, position, max(rank) - 0.5 AS weight
FROM ranked JOIN fullest USING (attribute) WHERE rank IS NOT NULL GROUP BY ALL
"""


def encode_attributes(attributes: Any, index: Index) -> tuple[Sparse, Floats]:
    """From rows of item_id, attribute, value and, if a value is only partly true, weight."""
    source = pa.table(attributes)
    if "weight" not in source.column_names:
        source = source.append_column("weight", pa.repeat(1.0, len(source)))
    known = pa.table({"item_id": index.item_ids, "item": np.arange(len(index.item_ids))})
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.register("source", source)
        db.register("known", known)
        db.execute(_RANKED)
        values, ranks = (db.sql(query).fetchnumpy() for query in (_VALUES, _RANKS))

    def matrix(cells: dict[str, Any]) -> Sparse:
        shape = (index.shape[1], int(cells["position"].max(initial=-1)) + 1)
        return tally(cells["item"], cells["position"], shape, cells["weight"])

    return matrix(values), matrix(ranks).toarray()
