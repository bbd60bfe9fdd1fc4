"""A sample of a market's sentences, and the tokens that the tagger marked in them."""

import duckdb
import pyarrow as pa

from reviews_dag.studies.rules.patterns import Mask
from reviews_dag.studies.rules.reconstruct import tokens_in_spans
from reviews_dag.studies.sampling import shuffled_order

_SPANS = {
    "aspect": """SELECT portal, review_id, sentence_index, start AS first, "end" AS last
        FROM mentions WHERE kind = 'aspect'""",
    "opinion": """SELECT portal, review_id, sentence_index, opinion_start AS first,
        opinion_end AS last FROM mentions""",
}


def draw_sentences(db: duckdb.DuckDBPyConnection, size: int, seed: int) -> list[str]:
    """Make `drawn` from `sentences` and give its texts, in a random order and each only once.

    A repeated sentence would be learned in training and recognized in the test.
    """
    order = shuffled_order(seed, "portal", "review_id", "sentence_index")
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE drawn AS
        WITH candidates AS (
            SELECT portal, review_id, sentence_index, start, "end", {order} AS place
            FROM sentences ORDER BY place LIMIT {2 * size:d}
        ), distinct_texts AS (
            SELECT candidates.*, substring(text, start + 1, "end" - start) AS sentence
            FROM candidates JOIN reviews USING (portal, review_id)
            QUALIFY row_number() OVER (PARTITION BY lower(sentence) ORDER BY place) = 1
            ORDER BY place LIMIT {size:d}
        )
        SELECT *, row_number() OVER (ORDER BY place) - 1 AS position FROM distinct_texts
    """)
    return [text for (text,) in db.sql("SELECT sentence FROM drawn ORDER BY position").fetchall()]


def marked_tokens(db: duckdb.DuckDBPyConnection, tokens: pa.Table) -> dict[str, Mask]:
    """Which tokens of the first sentences of `drawn` are in an aspect term, and in an opinion."""
    marked = {}
    for target, spans in _SPANS.items():
        found = db.sql(f"""
            SELECT position, greatest(first - start, 0) AS first, last - start AS last
            FROM drawn JOIN ({spans}) USING (portal, review_id, sentence_index) WHERE last > start
        """).to_arrow_table()
        marked[target] = tokens_in_spans(tokens, *(column.to_numpy() for column in found.columns))
    return marked
