"""A market's vocabulary, and what it lacks, as tables for a person to work on."""

from collections import Counter

import duckdb
import pyarrow as pa

from reviews_dag.aspects.extractors import read_propagated
from reviews_dag.aspects.lexicon import vague_nouns
from reviews_dag.aspects.market_vocabulary import CONTROLS, read_vocabulary, term_counts
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary_edits import EDIT_COLUMNS


def vocabulary_sheet(db: duckdb.DuckDBPyConnection) -> pa.Table:
    """The vocabulary in the form of the user's file, most mentioned first."""
    rows = db.sql("""
        SELECT kind, aspect, category, user_controls, management_controls, terms
        FROM vocabulary
        LEFT JOIN (SELECT kind, aspect, count(*) AS uses FROM mentions GROUP BY ALL)
            USING (kind, aspect)
        ORDER BY kind, uses DESC NULLS LAST, aspect
    """).fetchall()
    cells = [
        (kind, aspect, category, CONTROLS[user, management], "yes", "; ".join(terms))
        for kind, aspect, category, user, management, terms in rows
    ]
    return pa.Table.from_pylist([dict(zip(EDIT_COLUMNS, row, strict=True)) for row in cells])


def suggestion_sheet(db: duckdb.DuckDBPyConnection, count: int) -> pa.Table:
    """The commonest terms of the training reviews that no aspect covers."""
    vocabulary, propagated = read_vocabulary(db), read_propagated(db).targets
    vague = vague_nouns(db.sql("SELECT domain FROM profile").fetchall()[0][0])
    reviews: Counter[str] = Counter()
    categories: dict[str, str] = {}
    for term, category, found_in, _ in term_counts(db):
        key = term_key(term)
        if key and key[-1] not in vague and not vocabulary.listed_part(key):
            reviews[term] += found_in
            categories.setdefault(term, category)
    terms = [term for term, _ in reviews.most_common(count)]
    return pa.table(
        {
            "term": terms,
            "category": [categories[term] for term in terms],
            "reviews": [reviews[term] for term in terms],
            "double_propagation": ["yes" if term in propagated else "no" for term in terms],
        }
    )
