"""Say in words why two items were linked, or were not."""

import duckdb
import pyarrow as pa

_VALUE_WIDTH = 90


def explain_pairs(pairs: pa.Table, evidence: pa.Table) -> str:
    """A block of text for each pair, whose rows have the link's key, `score` and `verdict`."""
    key = ("left_portal", "left_id", "right_portal", "right_id")
    rows_by_pair: dict[tuple[str, ...], list[dict[str, object]]] = {}
    for row in evidence.to_pylist():
        rows_by_pair.setdefault(tuple(row[name] for name in key), []).append(row)
    blocks = []
    for pair in pairs.to_pylist():
        lines = [
            "{left_portal}:{left_id} and {right_portal}:{right_id}: {verdict}, "
            "score {score:.3f}".format_map(pair)
        ]
        if rows := rows_by_pair.get(tuple(pair[name] for name in key)):
            lines.append(f"  {'attribute':<20} {'similarity':>10} {'weight':>7}  values")
            lines += map(_attribute_lines, rows)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def pairs_of_item(
    db: duckdb.DuckDBPyConnection, item_id: str, portal: str | None
) -> tuple[pa.Table, pa.Table]:
    """An item's links and rejected candidates in a market, and their evidence."""
    key = "left_portal, left_id, right_portal, right_id"
    involved = """(left_id = $item AND left_portal = coalesce($portal, left_portal))
        OR (right_id = $item AND right_portal = coalesce($portal, right_portal))"""
    parameters = {"item": item_id, "portal": portal}
    pairs = db.sql(
        f"""SELECT {key}, coalesce(links.score, candidate.score) AS score,
            CASE WHEN links.score IS NULL AND linked
                    THEN 'not linked (a label or surer link rules it out)'
                WHEN links.score IS NULL THEN 'not linked'
                WHEN linked THEN 'linked'
                ELSE 'linked (by a label, a duplicate or a third portal)' END AS verdict
        FROM links FULL JOIN link_candidates AS candidate USING ({key})
        WHERE {involved} ORDER BY links.score IS NULL, 5 DESC, {key}""",
        params=parameters,
    ).to_arrow_table()
    evidence = db.sql(
        f"FROM link_evidence WHERE {involved} ORDER BY abs(weight) DESC, attribute",
        params=parameters,
    ).to_arrow_table()
    return pairs, evidence


def _attribute_lines(row: dict[str, object]) -> str:
    similarity = "" if row["similarity"] is None else f"{row['similarity']:.2f}"
    weight = "" if row["weight"] is None else f"{row['weight']:+.1f}"
    left, right = (_one_line(row[side]) for side in ("left_value", "right_value"))
    start = f"  {_one_line(row['attribute']):<20} {similarity:>10} {weight:>7}  "
    return f"{start}{left}\n{' ' * len(start)}{right}"


def _one_line(value: object) -> str:
    # A control character in a dump must not reach the terminal.
    text = "".join(c if c.isprintable() else " " for c in str(value or "(missing)"))
    return text if len(text) <= _VALUE_WIDTH else f"{text[:_VALUE_WIDTH]}…"
