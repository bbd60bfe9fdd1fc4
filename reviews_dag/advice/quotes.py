"""The sentences that best show why an item's aspect is praised or criticized."""

from duckdb import DuckDBPyConnection

from reviews_dag.advice.aspect_choice import LEAST_OPINIONS
from reviews_dag.train.ratings import LIKE_FROM
from reviews_dag.train.reading import listed_reviews

QUOTES_KEPT = 2

_OPINIONS = """
    (FROM mentions WHERE kind = 'aspect' AND aspect IS NOT NULL AND polarity <> 'neutral'
        AND sentence_end > sentence_start)
    JOIN quotable_reviews USING (portal, review_id)
"""
_WORDING = "hash(aspect, polarity, term, opinion)"

# The choice is made on numbers alone, which sort in little memory; only the winners' words are
# read. A good quote is short, keeps to one aspect, names an opinion, and agrees with its
# sentence's sentiment and its review's stars.
# The item's most used terms come first, and one used often enough may supply both quotes.
_CHOICE = f"""
CREATE TEMP TABLE quotable_reviews AS
    WITH {listed_reviews()}
    SELECT row_number() OVER (ORDER BY portal, review_id, item_id)::INT AS review,
           portal, review_id, item_id, rating >= {LIKE_FROM} AS is_liked, split_group
    FROM listed;

CREATE TEMP TABLE quote_candidates AS
    SELECT hash(item_id, aspect, polarity) AS topic, hash(lower(term)) AS term_key,
           {_WORDING} AS wording, term IS NULL AS is_implicit, review, sentence_start,
           (if(polarity = 'positive', 2, -2) * coalesce(score, 0)
               + (is_liked = (polarity = 'positive'))::INT
               + (opinion IS NOT NULL)::INT
               - abs(ln((sentence_end - sentence_start) / 75)))::FLOAT AS merit
    FROM {_OPINIONS} LEFT JOIN (
        SELECT review, sentence_index, score
        FROM extracted_sentences JOIN quotable_reviews USING (portal, review_id)
    ) USING (review, sentence_index);

CREATE OR REPLACE TEMP TABLE quote_candidates AS
    SELECT * REPLACE (merit - ln(coalesce(opinions, 1))::FLOAT / 2 AS merit)
    FROM quote_candidates LEFT JOIN (
        SELECT review, sentence_start, count(*) AS opinions FROM quote_candidates
        GROUP BY ALL HAVING opinions > 1
    ) USING (review, sentence_start);

CREATE OR REPLACE TEMP TABLE quote_candidates AS
    SELECT topic, wording, review, sentence_start,
           merit + ln(uses / place ** 2) / 2 - is_implicit::INT * 3 AS standing
    FROM (
        SELECT *, count(*) OVER per_term AS uses, row_number() OVER per_term AS place
        FROM quote_candidates SEMI JOIN (
            SELECT topic FROM quote_candidates GROUP BY ALL HAVING count(*) >= {LEAST_OPINIONS}
        ) USING (topic)
        WINDOW per_term AS (
            PARTITION BY topic, term_key ORDER BY merit DESC, review, sentence_start, wording
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        )
    ) WHERE place <= {QUOTES_KEPT};

CREATE OR REPLACE TEMP TABLE quote_candidates AS
    FROM quote_candidates JOIN (SELECT review, split_group FROM quotable_reviews) USING (review)
    QUALIFY rank() OVER (
        PARTITION BY topic, split_group ORDER BY standing DESC, review, sentence_start, wording
    ) = 1;

CREATE OR REPLACE TEMP TABLE quote_candidates AS
    SELECT review, sentence_start, wording,
           rank() OVER (PARTITION BY topic ORDER BY standing DESC, review) AS rank
    FROM quote_candidates QUALIFY rank <= {QUOTES_KEPT};

CREATE TEMP TABLE chosen_quotes AS
    SELECT DISTINCT item_id, aspect, polarity, rank, portal, review_id, term, opinion,
           sentence_start, sentence_end
    FROM (SELECT *, {_WORDING} AS wording FROM {_OPINIONS})
    JOIN quote_candidates USING (review, sentence_start, wording);

DROP TABLE quote_candidates;
DROP TABLE quotable_reviews;
"""
_QUOTES = """
SELECT chosen_quotes.* EXCLUDE (sentence_start, sentence_end),
       substr(text, sentence_start + 1, sentence_end - sentence_start) AS quote
FROM (SELECT portal, review_id, text FROM reviews WHERE text IS NOT NULL)
JOIN chosen_quotes USING (portal, review_id)
ORDER BY item_id, aspect, polarity, rank
"""


def choose_quotes(db: DuckDBPyConnection) -> str:
    """Makes the choice, and gives the query for the rows of `aspect_quotes`."""
    db.execute(_CHOICE)
    return _QUOTES
