"""Five disjoint 80/20 splits of a published market."""

from collections.abc import Iterator
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.shared_tables import PRIMARY
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.reading import read_ratings

SPLITS = 5


@dataclass(frozen=True)
class Split:
    """`item_texts` has all the training text of each item, for HFT."""

    train: Ratings
    test: Ratings
    item_texts: list[str]


def five_splits(snapshot: Snapshot, least_reviews: int) -> Iterator[Split]:
    """Of the users with at least that many reviews."""
    db = _without_what_was_learned(snapshot)
    db.execute(f"""
        DELETE FROM reviews WHERE {PRIMARY} AND (user_id IS NULL OR user_id IN (
            SELECT user_id FROM reviews WHERE {PRIMARY}
            GROUP BY ALL HAVING count(*) < {least_reviews}
        ));
        -- BPR would draw nearly all its negative examples from items that nobody has rated.
        DELETE FROM items WHERE {PRIMARY} AND item_id NOT IN (SELECT item_id FROM reviews);
        DELETE FROM entities WHERE {PRIMARY} AND item_id NOT IN (SELECT item_id FROM reviews)""")
    for number in range(SPLITS):
        held_out = f"hash(split_group, 'benchmark') % {SPLITS} = {number}"
        train = read_ratings(db, f"NOT {held_out}")
        texts = db.sql(f"""
            SELECT coalesce(string_agg(text, ' ' ORDER BY review_id), '')
            FROM (FROM items WHERE {PRIMARY})
            LEFT JOIN (FROM reviews WHERE NOT {held_out}) USING (portal, item_id)
            GROUP BY item_id ORDER BY item_id
        """).fetchall()
        yield Split(train, read_ratings(db, held_out, train.index), [*(t for (t,) in texts), ""])


def _without_what_was_learned(snapshot: Snapshot) -> duckdb.DuckDBPyConnection:
    """The grown vocabulary and the imputed values come from the run's own training rows, which
    are test rows here. So aspects are named again with the built-in vocabulary alone."""
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    for name in (
        *("profile", "items", "reviews", "item_attributes", "entities"),
        *("extracted_sentences", "extracted_mentions"),
    ):
        db.from_arrow(snapshot.table(name)).to_table(name)
    vocabulary = seed_vocabulary(db.sql("SELECT domain FROM profile").fetchall()[0][0])
    phrases = db.sql("SELECT DISTINCT coalesce(term, category) FROM extracted_mentions").fetchall()
    found = {text: a.name for (text,) in phrases if (a := vocabulary.aspect_of(text, "aspect"))}
    schema = pa.schema({"phrase": pa.string(), "aspect": pa.string()})
    db.register("names", pa.table([list(found), list(found.values())], schema=schema))
    db.execute("""
        CREATE TABLE mentions AS
            FROM extracted_mentions JOIN names ON coalesce(term, category) = phrase;
        DELETE FROM item_attributes WHERE origin = 'imputed'""")
    return db
