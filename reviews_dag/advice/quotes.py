"""The sentences that best show why an item's aspect is praised or criticized."""

from reviews_dag.advice.aspect_choice import LEAST_OPINIONS
from reviews_dag.train.ratings import LIKE_FROM
from reviews_dag.train.reading import listed_reviews

QUOTES_KEPT = 2

# The choice is made on the mentions alone, so that only the winners' texts are read. A good quote
# is short, keeps to one aspect, names an opinion, and agrees with its sentence's sentiment and
# its review's stars.
# The item's most used terms come first, and one used often enough may supply both quotes.
QUOTES = f"""
WITH {listed_reviews()}, candidates AS (
    SELECT item_id, aspect, polarity, portal, review_id, split_group, term, opinion,
           sentence_start, sentence_end,
           CASE polarity WHEN 'positive' THEN 1 ELSE -1 END AS direction,
           sentence_end - sentence_start AS length,
           direction * coalesce(score, 0) * 2
               + ((rating >= {LIKE_FROM}) = (direction > 0))::INT
               + (opinion IS NOT NULL)::INT
               - ln(count(*) OVER (PARTITION BY item_id, portal, review_id, sentence_start)) / 2
               - abs(ln(greatest(length, 1) / 75)) AS merit
    FROM mentions JOIN listed USING (portal, review_id)
    LEFT JOIN (SELECT portal, review_id, sentence_index, score FROM extracted_sentences)
        USING (portal, review_id, sentence_index)
    WHERE kind = 'aspect' AND aspect IS NOT NULL AND polarity <> 'neutral' AND length > 0
), per_term AS (
    SELECT item_id, aspect, polarity, count(*) AS uses,
           min_by(
               {{portal: portal, review_id: review_id, copies: split_group, merit: merit,
                 term: term, opinion: opinion, first: sentence_start, length: length}},
               (-merit, portal, review_id, sentence_start, term, opinion), {QUOTES_KEPT}
           ) AS best
    FROM candidates GROUP BY item_id, aspect, polarity, lower(term)
    QUALIFY sum(uses) OVER (PARTITION BY item_id, aspect, polarity) >= {LEAST_OPINIONS}
), spread AS (
    SELECT *, merit + ln(uses / place ** 2) / 2 - (term IS NULL)::INT * 3 AS standing
    FROM (
        SELECT item_id, aspect, polarity, uses, unnest(best, recursive := true),
               generate_subscripts(best, 1) AS place
        FROM per_term
    )
    QUALIFY row_number() OVER (
        PARTITION BY item_id, aspect, polarity, copies
        ORDER BY standing DESC, portal, review_id, first, term, opinion
    ) = 1
), chosen AS (
    SELECT *, row_number() OVER (
        PARTITION BY item_id, aspect, polarity ORDER BY standing DESC, portal, review_id
    ) AS rank
    FROM spread QUALIFY rank <= {QUOTES_KEPT}
)
SELECT chosen.item_id, aspect, polarity, rank, portal, review_id, term, opinion,
       substr(text, first + 1, length) AS quote
FROM (SELECT portal, review_id, text FROM reviews WHERE text IS NOT NULL)
JOIN chosen USING (portal, review_id)
ORDER BY ALL
"""
