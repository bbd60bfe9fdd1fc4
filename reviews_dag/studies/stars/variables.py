"""A sample with equally many reviews per star, and the variables of the four perspectives."""

import duckdb
import numpy as np
import pandas as pd
from scipy import sparse

from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.sampling import WHOLE_STARS, shuffled_order
from reviews_dag.studies.stars.personality import PersonalityModel

Variables = dict[str, Floats]

CHARACTERISTICS = 5
_MIN_ITEM_SHARE = 0.1
_CANDIDATE_CHARACTERISTICS = 200


def count_analysed_reviews(db: duckdb.DuckDBPyConnection) -> dict[int, int]:
    """Make `analysed`: the reviews with `sentences`, of the portal with most. Count its stars."""
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE analysed AS
        WITH texts AS (
            SELECT portal, review_id, item_id, {WHOLE_STARS} AS stars
            FROM reviews SEMI JOIN sentences USING (portal, review_id)
        )
        FROM texts WHERE portal = (
            SELECT portal FROM texts GROUP BY portal ORDER BY count(*) DESC, portal LIMIT 1
        )
    """)
    counts = dict(db.sql("SELECT stars, count(*) FROM analysed GROUP BY stars").fetchall())
    return {star: counts.get(star, 0) for star in range(1, 6)}


def draw_sample(db: duckdb.DuckDBPyConnection, per_star: int, seed: int) -> pd.DataFrame:
    """Make `drawn` from `analysed`, and give its `stars`, `item_id` and `text` by `position`."""
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE drawn AS
        SELECT *, row_number() OVER (ORDER BY review_id) - 1 AS position FROM (
            FROM analysed QUALIFY {per_star:d} >= row_number() OVER (
                PARTITION BY stars ORDER BY {shuffled_order(seed, "review_id")}, review_id
            )
        )
    """)
    return db.sql("""
        SELECT stars, drawn.item_id, text
        FROM drawn JOIN reviews USING (portal, review_id) ORDER BY position
    """).df()


def sentiments(db: duckdb.DuckDBPyConnection, kind: str, reviews: int) -> Variables:
    """Each category's mean polarity in a review, from -1 to 1; 0 where it is not mentioned."""
    means = db.execute(
        """SELECT category, position,
            avg((polarity = 'positive')::INT - (polarity = 'negative')::INT) AS polarity
        FROM drawn JOIN mentions USING (portal, review_id) WHERE kind = ? GROUP BY ALL""",
        [kind],
    ).df()
    return {
        f"{kind}:{category}": np.bincount(rows["position"], rows["polarity"], reviews).astype(float)
        for category, rows in means.groupby("category")
    }


def traits(texts: pd.Series) -> Variables:
    """The Big Five as the shipped model reads them from each text."""
    scores = PersonalityModel.load().log_odds(texts.tolist())
    return {f"trait:{trait}": values for trait, values in scores.items()}


def characteristics(db: duckdb.DuckDBPyConnection, item_ids: pd.Series) -> Variables:
    """Five attribute values that over a tenth of the items have, and over a tenth lack."""
    item_of_review, items = pd.factorize(item_ids, sort=True)
    held = db.execute(
        """WITH held AS (
            SELECT DISTINCT item_id, 'item:' || attribute || '=' || value AS name
            FROM item_attributes SEMI JOIN drawn USING (portal, item_id)
            WHERE origin IN ('source', 'linked')
        )
        FROM held WHERE name IN (
            SELECT name FROM held GROUP BY name HAVING least(count(*), $1 - count(*)) > $2 * $1
            ORDER BY abs(count(*) - $1 / 2), name LIMIT $3
        )""",
        [len(items), _MIN_ITEM_SHARE, _CANDIDATE_CHARACTERISTICS],
    ).df()
    if held.empty:
        return {}
    column, names = pd.factorize(held["name"], sort=True)
    places = items.get_indexer(held["item_id"]), column
    has = sparse.csc_array((np.ones(len(held)), places), shape=(len(items), len(names)))
    return {
        names[chosen]: has[:, [chosen]].toarray()[item_of_review, 0]
        for chosen in least_correlated(has, CHARACTERISTICS)
    }


def least_correlated(has: sparse.csc_array, count: int) -> list[int]:
    """Columns of 0 and 1 whose largest correlation is small: the best greedy pick of any start."""
    share = has.mean(axis=0)
    spread = np.sqrt(share * (1 - share))
    together = (has.T @ has).toarray() / has.shape[0]
    correlation = np.abs(together - np.outer(share, share)) / np.outer(spread, spread)
    picks = []
    for first in range(len(share)):
        chosen, worst = [first], 0.0
        while len(chosen) < count:
            closest = correlation[chosen].max(axis=0)
            if closest.min() > 0.95:
                break
            chosen.append(int(closest.argmin()))
            worst = max(worst, closest.min())
        picks.append((-len(chosen), worst, sorted(chosen)))
    return min(picks)[2]
