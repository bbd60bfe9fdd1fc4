"""Give entities ids that last from run to run."""

import duckdb
import pyarrow as pa


def assign_entity_ids(
    db: duckdb.DuckDBPyConnection, clusters: pa.Table, previous: pa.Table | None
) -> pa.Table:
    """`portal`, `item_id` and `entity_id` for items that `cluster` groups.

    An earlier id passes to the entity that now holds most of its items. A new entity's id is a
    hash of its first item, and never one that was in use.
    """
    if previous is None:
        previous = pa.table(dict.fromkeys(("portal", "item_id", "entity_id"), pa.array([], "str")))
    db.register("item_clusters", clusters)
    db.register("earlier_entities", previous)
    db.execute("""
        CREATE OR REPLACE TEMP TABLE cluster_ids AS
        WITH claims AS (
            SELECT cluster, entity_id, count(*) AS held, min(portal || ':' || item_id) AS first_item
            FROM item_clusters JOIN earlier_entities USING (portal, item_id) GROUP BY ALL
        ), heirs AS (
            FROM claims
            QUALIFY row_number() OVER (PARTITION BY entity_id ORDER BY held DESC, first_item) = 1
        ), inherited AS (
            FROM heirs
            QUALIFY row_number() OVER (PARTITION BY cluster ORDER BY held DESC, first_item) = 1
        ), fresh AS (
            SELECT cluster, 'e' || left(md5(min(portal || ':' || item_id)), 16) AS entity_id
            FROM item_clusters ANTI JOIN inherited USING (cluster) GROUP BY cluster
        )
        SELECT cluster, entity_id, false AS is_new FROM inherited
        UNION ALL SELECT cluster, entity_id, true FROM fresh
    """)
    rehash = """
        UPDATE cluster_ids SET entity_id = 'e' || left(md5(entity_id), 16)
        WHERE is_new AND entity_id IN (SELECT entity_id FROM earlier_entities)
    """
    while db.execute(rehash).fetchall()[0][0]:
        pass
    return db.sql(
        "SELECT portal, item_id, entity_id FROM item_clusters JOIN cluster_ids USING (cluster)"
    ).to_arrow_table()
