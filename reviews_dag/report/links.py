"""The links that deserve a second look, and the attributes that linking completed."""

import duckdb

from reviews_dag.report.rows import Row, rows

_PAIR = "left_portal, left_id, right_portal, right_id"
_MOST_ATTRIBUTES = 15
_MOST_CONFLICTS = 8


def link_counts(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(
        db,
        """
        SELECT left_portal, right_portal, count(*) AS links,
            count(*) FILTER (score >= 0.9) AS sure
        FROM links GROUP BY ALL ORDER BY links DESC, left_portal, right_portal""",
    )


def doubtful_links(db: duckdb.DuckDBPyConnection, count: int) -> list[Row]:
    """The links of lowest score, each with the values that were compared."""
    return rows(
        db,
        f"""
        WITH doubtful AS (FROM links ORDER BY score, {_PAIR} LIMIT {count})
        SELECT {_PAIR}, score,
            list(
                struct_pack(attribute, left_value, right_value, similarity)
                ORDER BY list_position(['name', 'address', 'phone'], attribute) NULLS LAST,
                    similarity IS NULL, abs(weight) DESC, attribute
            ) FILTER (coalesce(left_value, right_value) IS NOT NULL) AS evidence
        FROM doubtful LEFT JOIN link_evidence USING ({_PAIR})
        GROUP BY ALL ORDER BY score, {_PAIR}""",
    )


def completeness(db: duckdb.DuckDBPyConnection) -> list[Row]:
    """The attributes that gained most, or else the best known."""
    return rows(
        db,
        f"""
        SELECT portal, attribute, share_before, share_after,
            linked_items / items AS linked, imputed_items / items AS imputed
        FROM completeness
        ORDER BY linked_items + imputed_items DESC, source_items DESC, portal, attribute
        LIMIT {_MOST_ATTRIBUTES}""",
    )


def conflicts(db: duckdb.DuckDBPyConnection) -> list[Row]:
    return rows(
        db,
        f"""
        SELECT portal, other_portal, attribute, count(*) AS items,
            min({{id: item_id, own: value, other: other_value}}) AS example
        FROM attribute_conflicts GROUP BY ALL
        ORDER BY items DESC, portal, other_portal, attribute LIMIT {_MOST_CONFLICTS}""",
    )
