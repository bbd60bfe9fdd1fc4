"""How each item stands among its peers, overall and aspect by aspect, and how that has changed.

`prepare` makes the working tables that the three queries read.
"""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from reviews_dag.advice.aspect_choice import GOOD_FROM, LEAST_OPINIONS, LEAST_RATE
from reviews_dag.shared_tables import NET_SENTIMENT, PRIMARY
from reviews_dag.train.reading import listed_reviews
from reviews_dag.train.recommender import Recommender

_LEAST_GROUP = 6
_RECENT_SHARE = 0.3
_LEAST_FOR_TREND = 5
# An item has dozens of aspects, so the usual two standard errors would find false trends.
_TREND_ERRORS = 2.5

_PEERS = f"""
CREATE OR REPLACE TEMP TABLE own_reviews AS
    SELECT item_id, rating, reviewed_at FROM reviews WHERE {PRIMARY};
CREATE OR REPLACE TEMP TABLE recent AS
    SELECT date_trunc('month', quantile_disc(reviewed_at, {1 - _RECENT_SHARE}))::DATE AS since
    FROM own_reviews;
CREATE OR REPLACE TEMP TABLE memberships AS
    WITH categories AS (
        SELECT DISTINCT item_id, value AS category FROM item_attributes
        WHERE {PRIMARY} AND attribute = 'category' AND origin <> 'imputed'
    ), placed AS (FROM item_zones WHERE zone > 0)
    SELECT *, item_id IN (SELECT item_id FROM own_reviews) AS is_rated,
           dense_rank() OVER (ORDER BY zone, category) AS peer_set
    FROM (
        SELECT item_id, 1 AS breadth, zone, category FROM placed JOIN categories USING (item_id)
        UNION ALL SELECT item_id, 2, zone, NULL FROM placed
        UNION ALL SELECT item_id, 3, NULL, category FROM categories
        UNION ALL SELECT item_id, 4, NULL, NULL FROM item_zones
    );
CREATE OR REPLACE TEMP TABLE peer_sets AS
    WITH towns AS (
        SELECT zone, city FROM memberships JOIN (FROM items WHERE {PRIMARY}) USING (item_id)
        WHERE breadth = 2 AND city IS NOT NULL GROUP BY zone, city
        QUALIFY row_number() OVER (
            PARTITION BY zone ORDER BY sum(is_rated::INT) DESC, count(*) DESC, city
        ) = 1
    ), sized AS (
        SELECT *, sum(is_rated::INT) OVER (PARTITION BY peer_set) AS size FROM memberships
    )
    SELECT item_id, peer_set, size - is_rated::INT AS peers,
           coalesce(category, 'all items') || CASE WHEN zone IS NULL THEN ' in the market'
               ELSE ' around ' || coalesce(city, 'the same place') END AS peer_group
    FROM sized LEFT JOIN towns USING (zone) WHERE size >= {_LEAST_GROUP} OR breadth = 4
    QUALIFY row_number() OVER (PARTITION BY item_id ORDER BY breadth, size, category) = 1;
DELETE FROM memberships WHERE peer_set NOT IN (SELECT peer_set FROM peer_sets);
"""


def prepare(db: DuckDBPyConnection, recommender: Recommender) -> None:
    index, profiles = recommender.index, recommender.models.members.profiles
    zones = {"item_id": index.item_ids, "zone": recommender.visits.zones[:-1]}
    stakes = {"aspect": pa.array(index.aspects, pa.string()), "stake": np.array(profiles.stakes)}
    db.register("item_zones", pa.table(zones))
    db.register("stakes", pa.table(stakes))
    db.execute(_PEERS)


def _trend(change: str, variance: str, recent: str, earlier: str) -> str:
    error = f"sqrt(greatest({variance}, 0.01) * (1 / {recent} + 1 / {earlier}))"
    return f"""CASE
        WHEN least({recent}, {earlier}) < {_LEAST_FOR_TREND} THEN NULL
        WHEN {change} > {_TREND_ERRORS} * {error} THEN 'improving'
        WHEN {change} < -{_TREND_ERRORS} * {error} THEN 'declining'
        ELSE 'steady' END"""


def _of_peers(total: str, count: str) -> str:
    """An average over the peer set without the item itself."""
    return f"(peer.{total} - own.{total}) / nullif(peer.{count} - own.{count}, 0)"


# Exact decimals add up alike in any order.
_STARS = "rating::DECIMAL(9, 4)"

STANDINGS = f"""
WITH own AS (
    SELECT item_id, count(rating) AS reviews, coalesce(sum({_STARS}), 0) AS stars,
           sum({_STARS} * {_STARS}) AS squares,
           count(*) FILTER (reviewed_at >= since) AS recent_reviews,
           count(*) FILTER (reviewed_at < since) AS earlier_reviews,
           coalesce(sum({_STARS}) FILTER (reviewed_at >= since), 0) AS recent_stars,
           coalesce(sum({_STARS}) FILTER (reviewed_at < since), 0) AS earlier_stars
    FROM item_zones LEFT JOIN own_reviews USING (item_id), recent GROUP BY item_id
), peer AS (
    SELECT peer_set, sum(COLUMNS('reviews|stars')) FROM memberships JOIN own USING (item_id)
    GROUP BY peer_set
), ranks AS (
    -- A few average ratings are added, so that one five-star review does not come first.
    SELECT peer_set, item_id, rank() OVER (
        PARTITION BY peer_set
        ORDER BY (own.stars + 5 * peer.stars / peer.reviews) / (own.reviews + 5) DESC
    ) AS peer_rank
    FROM memberships JOIN own USING (item_id) JOIN peer USING (peer_set) WHERE is_rated
)
SELECT item_id, own.reviews, own.stars / nullif(own.reviews, 0) AS mean_rating,
       peer_group, peers, {_of_peers("stars", "reviews")} AS peer_rating, peer_rank,
       since AS recent_since,
       own.recent_stars / nullif(own.recent_reviews, 0) AS recent_rating,
       own.earlier_stars / nullif(own.earlier_reviews, 0) AS earlier_rating,
       {_of_peers("recent_stars", "recent_reviews")} AS recent_peer_rating,
       {_of_peers("earlier_stars", "earlier_reviews")} AS earlier_peer_rating,
       {
    _trend(
        "recent_rating - earlier_rating",
        "squares / own.reviews - mean_rating ** 2",
        "own.recent_reviews",
        "own.earlier_reviews",
    )
} AS trend
FROM own JOIN peer_sets USING (item_id) JOIN peer USING (peer_set)
LEFT JOIN ranks USING (peer_set, item_id), recent
ORDER BY item_id
"""

YEARS = f"""
WITH own AS MATERIALIZED (
    SELECT item_id, peer_set, year(reviewed_at) AS year, count(*) AS reviews, sum({_STARS}) AS stars
    FROM own_reviews JOIN peer_sets USING (item_id) WHERE reviewed_at IS NOT NULL GROUP BY ALL
), peer AS (
    SELECT memberships.peer_set, year, sum(reviews) AS reviews, sum(stars) AS stars
    FROM memberships JOIN own USING (item_id) GROUP BY ALL
)
SELECT item_id, year, own.reviews, own.stars / own.reviews AS mean_rating,
       {_of_peers("stars", "reviews")} AS peer_rating
FROM own JOIN peer USING (peer_set, year)
ORDER BY item_id, year
"""

SCORECARDS = f"""
WITH {listed_reviews()}, said AS NOT MATERIALIZED (
    SELECT portal, review_id, item_id, aspect, lower(term) AS term, polarity,
           reviewed_at >= (SELECT since FROM recent) AS is_recent
    FROM mentions JOIN listed USING (portal, review_id)
    WHERE kind = 'aspect' AND aspect IN (SELECT aspect FROM stakes)
), own AS MATERIALIZED (
    SELECT item_id, peer_set, aspect, count(*) AS mentions,
           count(*) FILTER (net > 0) AS positive, count(*) FILTER (net <> 0) AS opinions,
           count(*) FILTER (net > 0 AND is_recent) AS recent_positive,
           count(*) FILTER (net <> 0 AND is_recent) AS recent_opinions,
           count(*) FILTER (net > 0 AND NOT is_recent) AS earlier_positive,
           count(*) FILTER (net <> 0 AND NOT is_recent) AS earlier_opinions
    FROM (
        SELECT item_id, aspect, is_recent, {NET_SENTIMENT} AS net FROM said
        GROUP BY portal, review_id, item_id, aspect, is_recent
    ) JOIN peer_sets USING (item_id) GROUP BY ALL
), peer AS (
    SELECT memberships.peer_set, aspect, sum(COLUMNS('positive|opinions'))
    FROM memberships JOIN own USING (item_id) GROUP BY memberships.peer_set, aspect
), wording AS (
    SELECT item_id, aspect, min_by(term, (-uses, term), 3) AS terms
    FROM (SELECT item_id, aspect, term, count(*) AS uses FROM said WHERE term <> '' GROUP BY ALL)
    GROUP BY ALL
), compared AS (
    SELECT item_id, aspect, mentions, own.positive, own.opinions - own.positive AS negative,
           own.positive / nullif(own.opinions, 0) AS positive_share,
           {_of_peers("positive", "opinions")} AS peer_share,
           own.recent_positive / nullif(own.recent_opinions, 0) AS recent_share,
           own.earlier_positive / nullif(own.earlier_opinions, 0) AS earlier_share,
           {_of_peers("recent_positive", "recent_opinions")} AS recent_peer_share,
           {_of_peers("earlier_positive", "earlier_opinions")} AS earlier_peer_share,
           {
    _trend(
        "recent_share - earlier_share",
        "positive_share * (1 - positive_share)",
        "own.recent_opinions",
        "own.earlier_opinions",
    )
} AS trend,
           -- Peers set the standard; where they say little, it is drawn towards a good one.
           (peer.positive - own.positive + 2 * {GOOD_FROM})
               / (peer.opinions - own.opinions + 2) AS standard,
           own.positive - own.opinions * standard AS surplus,
           sqrt(own.opinions * standard * (1 - standard)) AS noise
    FROM own JOIN peer USING (peer_set, aspect)
    WHERE mentions >= {LEAST_OPINIONS}
), judged AS (
    SELECT compared.*, category, user_controls, management_controls,
           surplus * stake / reviews AS impact,
           CASE WHEN mentions < {LEAST_RATE} * reviews THEN NULL
                WHEN surplus > 0 AND positive >= {LEAST_OPINIONS}
                    AND positive_share >= greatest({GOOD_FROM}, peer_share) THEN 'strength'
                WHEN surplus < -noise AND negative >= {LEAST_OPINIONS} AND management_controls
                    THEN 'fix' END AS verdict
    FROM compared JOIN stakes USING (aspect)
    JOIN (FROM vocabulary WHERE kind = 'aspect') USING (aspect)
    JOIN (SELECT item_id, count(*) AS reviews FROM listed GROUP BY ALL) USING (item_id)
)
SELECT judged.*, coalesce(terms, []) AS terms,
       CASE WHEN verdict IS NOT NULL THEN row_number() OVER (
           PARTITION BY item_id, verdict ORDER BY abs(impact) DESC, aspect
       ) END AS priority
FROM judged LEFT JOIN wording USING (item_id, aspect)
ORDER BY item_id, aspect
"""
