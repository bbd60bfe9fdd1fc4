"""The studies' tables: what they rank, list and estimate."""

import duckdb

from reviews_dag.report.rows import ITEM_NAME, Row, rows

_MOST_ROWS = 10
_FEWEST_REVIEWS = 20


def estimates(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(db, "FROM estimates ORDER BY study, model, term")


def adjusted_ratings(db: duckdb.DuckDBPyConnection) -> list[Row]:
    """The items whose rating moves most."""
    return rows(
        db,
        f"""
        SELECT {ITEM_NAME} AS name, reviews, mean_rating, adjusted_rating
        FROM adjusted_ratings JOIN items USING (portal, item_id) WHERE reviews >= {_FEWEST_REVIEWS}
        ORDER BY abs(adjusted_rating - mean_rating) DESC, portal, item_id LIMIT {_MOST_ROWS}""",
    )


def attribute_worth(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(
        db,
        f"""FROM attribute_worth WHERE rank <= {_MOST_ROWS}
        ORDER BY recommender != 'default', recommender, rank""",
    )


def busiest_rules(db: duckdb.DuckDBPyConnection) -> list[Row]:
    """For aspect and for opinion words, the rules that decide most tokens."""
    return rows(
        db,
        f"""
        SELECT target, condition, max("precision") AS precision, max(tokens_decided) AS tokens,
            min(example) AS example
        FROM tagger_rules WHERE selection = 'default' AND marks GROUP BY target, condition
        QUALIFY row_number() OVER (PARTITION BY target ORDER BY tokens DESC, condition)
            <= {_MOST_ROWS // 2}
        ORDER BY target, tokens DESC, condition""",
    )
