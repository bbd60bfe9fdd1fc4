"""The sample of training reviews from whose stars a sentence model learns."""

import duckdb

from reviews_dag.aspects.adaptation.milps import Sentence, StarredReview
from reviews_dag.aspects.tables import TRAINING_REVIEWS

_LONGEST_REVIEW_SENTENCES = 40


def starred_reviews(
    db: duckdb.DuckDBPyConnection, seed: int, per_star: int = 800
) -> list[StarredReview]:
    """Equally many of each star where the market has them: its mostly high stars would otherwise
    teach that every sentence is praise. Each sentence has the extractor's score as its prior."""
    rows = db.sql(f"""
        WITH chosen AS (
            SELECT portal, review_id FROM {TRAINING_REVIEWS}
            SEMI JOIN extracted_sentences USING (portal, review_id)
            QUALIFY row_number() OVER (
                PARTITION BY ceil(rating) ORDER BY md5('{seed}' || review_id), portal
            ) <= {per_star}
        )
        SELECT list((substring(text, start + 1, "end" - start), score) ORDER BY start), rating
        FROM chosen
        JOIN reviews USING (portal, review_id)
        JOIN extracted_sentences USING (portal, review_id)
        WHERE sentence_index < {_LONGEST_REVIEW_SENTENCES}
        GROUP BY portal, review_id, rating ORDER BY portal, review_id
    """).fetchall()
    return [
        StarredReview([Sentence(*sentence) for sentence in sentences], float(rating))
        for sentences, rating in rows
    ]
