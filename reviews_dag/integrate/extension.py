"""Copy attributes between linked items, and record where they conflict."""

import duckdb
import pyarrow as pa

from reviews_dag.integrate.matching import Attribute, connect_linked, match_attributes

_FEWEST_EXAMPLES = 3

# Each value that a partner offers, named and spelled as the receiving portal would.
_OFFERS = f"""
CREATE TABLE raw_offers AS
SELECT partners.*, renaming.attribute, renaming.matched, known.value, known.meaning
FROM partners
JOIN known ON known.portal = partners.other_portal AND known.item_id = partners.other_id
JOIN renaming ON renaming.portal = partners.portal
    AND renaming.other_portal = partners.other_portal AND renaming.other = known.attribute;

CREATE TABLE offers AS
WITH spellings AS (
    SELECT portal, attribute, meaning, min(value) AS spelled FROM known GROUP BY ALL
), seen_together AS (
    SELECT portal, other_portal, attribute, raw_offers.meaning,
        known.value AS usual, known.meaning AS usual_meaning, count(*) AS examples
    FROM raw_offers JOIN known USING (portal, item_id, attribute) GROUP BY ALL
), scales AS (
    -- Two portals use different scales, such as "2" and "$$", if their values seldom coincide.
    SELECT portal, other_portal, attribute FROM seen_together GROUP BY ALL
    HAVING sum(examples * (meaning = usual_meaning)::INT) < 0.25 * sum(examples)
), translations AS (
    FROM seen_together SEMI JOIN scales USING (portal, other_portal, attribute)
    ANTI JOIN spellings USING (portal, attribute, meaning)
    QUALIFY examples >= {_FEWEST_EXAMPLES}
        AND 2 * examples
            > sum(examples) OVER (PARTITION BY portal, other_portal, attribute, meaning)
)
SELECT raw_offers.* REPLACE (coalesce(usual_meaning, raw_offers.meaning) AS meaning),
    coalesce(usual, spelled, value) AS own_value
FROM raw_offers
LEFT JOIN spellings USING (portal, attribute, meaning)
LEFT JOIN translations USING (portal, other_portal, attribute, meaning);
"""
_ADDED = """
SELECT DISTINCT portal, item_id, attribute, own_value AS value, 'linked' AS origin
FROM offers ANTI JOIN known USING (portal, item_id, attribute)
QUALIFY rank() OVER (
    PARTITION BY portal, item_id, attribute ORDER BY score DESC, other_portal, other_id
) = 1
"""
_SECOND_OPINIONS = """
SELECT DISTINCT portal, item_id, other_portal || '.' || attribute, value, 'linked'
FROM offers WHERE matched
"""
_CONFLICTS = """
SELECT portal, item_id, attribute, other_portal, other_id,
    array_to_string(list_sort(list(DISTINCT known.value)), '; ') AS value,
    array_to_string(list_sort(list(DISTINCT offers.value)), '; ') AS other_value
FROM offers JOIN known USING (portal, item_id, attribute)
WHERE is_left GROUP BY portal, item_id, attribute, other_portal, other_id
HAVING NOT bool_or(offers.meaning = known.meaning)
"""


def extend_attributes(
    attributes: pa.Table,
    links: pa.Table,
    matches: pa.Table | None = None,
    *,
    copy_matching: bool = False,
) -> pa.Table:
    """The rows that links add to `attributes`, with the origin `linked`.

    An item gains each attribute that it lacks from its surest partner that has it. With
    `copy_matching` it also gains the partner's side of matched attributes, as "portal.attribute".
    """
    query = f"({_ADDED}) UNION ({_SECOND_OPINIONS})" if copy_matching else _ADDED
    with _connect_offers(attributes, links, matches) as db:
        return db.sql(f"FROM ({query}) ORDER BY ALL").to_arrow_table()


def find_conflicts(attributes: pa.Table, links: pa.Table, matches: pa.Table) -> pa.Table:
    """The matched attributes on which two linked items have no value in common."""
    with _connect_offers(attributes, links, matches) as db:
        return db.sql(f"FROM ({_CONFLICTS}) ORDER BY ALL").to_arrow_table()


def _connect_offers(
    attributes: pa.Table, links: pa.Table, matches: pa.Table | None
) -> duckdb.DuckDBPyConnection:
    if matches is None:
        matches = match_attributes(attributes, links)
    db = connect_linked(attributes, links)
    names = sorted(db.sql("SELECT DISTINCT portal, attribute FROM attributes").fetchall())
    portals = [portal for (portal,) in db.sql("SELECT DISTINCT portal FROM partners").fetchall()]
    db.register("renaming", _renaming(names, portals, matches))
    db.execute(_OFFERS)
    return db


def _renaming(names: list[Attribute], portals: list[str], matches: pa.Table) -> pa.Table:
    """What each portal calls each attribute of the others."""
    groups = {name: {name} for name in names}
    for match in matches.to_pylist():
        one, other = ((match[f"{s}_portal"], match[f"{s}_attribute"]) for s in ("left", "right"))
        merged = groups.get(one, {one}) | groups.get(other, {other})
        groups.update(dict.fromkeys(merged, merged))
    rows = []
    for portal in portals:
        for source in (name for name in names if name[0] != portal):
            own = sorted(name for owner, name in groups[source] if owner == portal)
            owner, name = min(groups[source])
            # An unmatched attribute must not be mixed into another one of the same name.
            rivals = [(p, name) for p in portals if (p, name) in groups and p != owner]
            if any(rival not in groups[source] for rival in rivals):
                name = f"{owner}.{name}"
            rows.append((portal, *source, own[0] if own else name, bool(own)))
    fields = dict.fromkeys(("portal", "other_portal", "other", "attribute"), pa.string())
    schema = pa.schema({**fields, "matched": pa.bool_()})
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)
