"""Finds repeated, edited and copied reviews, and makes the ids of the others unique."""

import duckdb

from reviews_dag.standardize.merge.records import Cause

# Reviews with one copy_key are the same review. Under another item that takes a known user and
# time, and a long text or a shared parent. A short anonymous text is a repeat only by its id.
_KEYED = """
    CREATE TEMP VIEW keyed_reviews AS
    SELECT review.* EXCLUDE (title, text, aspect_ratings), hash(title) AS title_hash,
        hash(portal, review_id) AS id_key,
        hash(portal, content_hash, CASE
            WHEN user_id IS NULL AND NOT is_long THEN concat(item_id, '|', review_id)
            WHEN user_id IS NULL OR reviewed_at IS NULL THEN item_id
            WHEN NOT is_long THEN coalesce(parent_id, item_id)
        END) AS copy_key
    FROM kept_reviews AS review
    LEFT JOIN (SELECT portal, item_id, parent_id FROM merged_items WHERE parent_id IS NOT NULL)
        USING (portal, item_id)
"""
# Nearly all reviews are unique, and two scans of hashes spare them the sorting below.
_SUSPECTS = """
    CREATE TEMP TABLE review_keys AS SELECT record, id_key, copy_key FROM keyed_reviews;
    CREATE TEMP TABLE suspect_records AS
    SELECT record FROM review_keys
    WHERE id_key IN (SELECT id_key FROM review_keys GROUP BY ALL HAVING count(*) > 1);
    INSERT INTO suspect_records
    SELECT record FROM review_keys
    WHERE copy_key IN (SELECT copy_key FROM review_keys GROUP BY ALL HAVING count(*) > 1);
    DROP TABLE review_keys;
    CREATE TEMP TABLE suspects AS FROM keyed_reviews SEMI JOIN suspect_records USING (record);
    CREATE TEMP VIEW kept_suspects AS FROM suspects ANTI JOIN dropped USING (record);
"""
# One portal id with one item and user is one review, of which the latest version stands.
_EDITED = f"""
    INSERT INTO dropped
    SELECT record, {Cause.EDITED.sql} FROM kept_suspects WHERE NOT id_is_made
    QUALIFY (content_hash, title_hash) <> first_value((content_hash, title_hash)) OVER (
        PARTITION BY portal, review_id, item_id, user_id, if(user_id IS NULL, reviewed_at, NULL)
        ORDER BY reviewed_at DESC, file DESC, record DESC
    )
"""
_COPIES = f"""
    INSERT INTO dropped
    SELECT record,
        if(item_id = first_value(item_id) OVER copies, {Cause.REPEAT.sql}, {Cause.COPY.sql})
    FROM kept_suspects
    WINDOW copies AS (
        PARTITION BY copy_key, user_id, reviewed_at ORDER BY item_id, file, review_id, record
    )
    QUALIFY row_number() OVER copies > 1
"""
# Different reviews can share an id, as when every export counts from 1. All are kept.
_RENAMED = """
    CREATE TEMP TABLE renamed AS
    SELECT record, concat(review_id, '~', left(md5(
        concat(item_id, '|', user_id, '|', epoch_us(reviewed_at), '|', content_hash)
    ), 12)) AS unique_id
    FROM kept_suspects
    QUALIFY row_number() OVER (
        PARTITION BY portal, review_id ORDER BY file, item_id, user_id, reviewed_at, content_hash
    ) > 1
"""


def drop_duplicates(db: duckdb.DuckDBPyConnection) -> None:
    """Adds to `dropped`, and creates `renamed` for the kept reviews whose id is taken."""
    for statement in (_KEYED, _SUSPECTS, _EDITED, _COPIES, _RENAMED):
        db.execute(statement)
