"""The two train and test splits. Doubtful copies share a side of each."""

import duckdb

from reviews_dag.hashing import fingerprint

_TEST_ONE_IN = 5
_PRIME = 1_000_003


def assign_splits(db: duckdb.DuckDBPyConnection, seed: int) -> None:
    """Creates `final_reviews`: the kept reviews with their unique ids and their sides.

    A review's random side follows from its own content and the seed, so new data never moves it.
    """
    salt = int(fingerprint(seed)[:15], 16)
    db.execute(f"""
        CREATE TEMP TABLE first_test_days AS
        SELECT portal, min(day) AS first_test_day FROM (
            SELECT portal, reviewed_at::DATE AS day FROM kept_reviews
            WHERE reviewed_at IS NOT NULL GROUP BY portal, day
            QUALIFY sum(count(*)) OVER (PARTITION BY portal ORDER BY day DESC) * {_TEST_ONE_IN}
                <= sum(count(*)) OVER (PARTITION BY portal)
        ) GROUP BY portal;

        CREATE TEMP VIEW dated_reviews AS
        SELECT *, coalesce(reviewed_at >= first_test_day, false) AS is_late
        FROM kept_reviews LEFT JOIN first_test_days USING (portal);

        CREATE TEMP TABLE seen_early AS
        SELECT DISTINCT split_group FROM dated_reviews WHERE NOT is_late AND reviewed_at IS NOT NULL
            AND split_group IN (SELECT split_group FROM dated_reviews WHERE is_late);

        CREATE TEMP VIEW final_reviews AS
        SELECT * REPLACE (coalesce(unique_id, review_id) AS review_id),
            if(xor(split_group, {salt}::UBIGINT) % {_PRIME} % {_TEST_ONE_IN} = 0, 'test', 'train')
                AS split,
            CASE WHEN is_late AND split_group NOT IN (FROM seen_early) THEN 'test'
                WHEN reviewed_at IS NOT NULL THEN 'train' END AS time_split
        FROM dated_reviews LEFT JOIN renamed USING (record);
    """)
