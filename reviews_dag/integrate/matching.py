"""Propose which attributes of two portals mean the same."""

import re
from dataclasses import dataclass
from itertools import combinations

import duckdb
import pyarrow as pa
from rapidfuzz import fuzz

from reviews_dag.errors import UserError
from reviews_dag.integrate.options import AttributePairs

Attribute = tuple[str, str]  # portal and name

MATCH_SCHEMA = pa.schema(
    {
        "left_portal": pa.string(),
        "left_attribute": pa.string(),
        "right_portal": pa.string(),
        "right_attribute": pa.string(),
        "name_similarity": pa.float64(),
        "agreement": pa.float64(),
        "linked_items": pa.int64(),
        "origin": pa.string(),
    }
)
_SAMPLED_LINKS = 1000
_FEWEST_ITEMS = 10
_SIMILAR_NAME = 0.8
_SOME_AGREEMENT, _CLEAR_AGREEMENT = 0.2, 0.8

_AGREEMENT = f"""
WITH sampled AS (
    FROM partners WHERE portal < other_portal
    QUALIFY row_number() OVER (
        PARTITION BY portal, other_portal ORDER BY md5(item_id || other_id)
    ) <= {_SAMPLED_LINKS}
), ours AS (
    SELECT sampled.*, attribute, meaning FROM sampled JOIN known USING (portal, item_id)
), theirs AS (
    SELECT sampled.*, attribute AS other, meaning FROM sampled
    JOIN known ON known.portal = other_portal AND known.item_id = other_id
), compared AS (
    SELECT portal, attribute, other_portal, other, count(*) AS items
    FROM (SELECT DISTINCT * EXCLUDE (meaning) FROM ours)
    JOIN (SELECT DISTINCT * EXCLUDE (meaning) FROM theirs)
    USING (portal, item_id, other_portal, other_id) GROUP BY ALL
), agreeing AS (
    SELECT portal, attribute, other_portal, other, count(DISTINCT (item_id, other_id)) AS items
    FROM ours JOIN theirs USING (portal, item_id, other_portal, other_id, meaning) GROUP BY ALL
), our_shares AS (
    SELECT portal, other_portal, attribute, meaning, count(*) / any_value(items) AS share
    FROM (
        SELECT *, count(DISTINCT (item_id, other_id))
            OVER (PARTITION BY portal, other_portal, attribute) AS items FROM ours
    ) GROUP BY portal, other_portal, attribute, meaning
), their_shares AS (
    SELECT portal, other_portal, other, meaning, count(*) / any_value(items) AS share
    FROM (
        SELECT *, count(DISTINCT (item_id, other_id))
            OVER (PARTITION BY portal, other_portal, other) AS items FROM theirs
    ) GROUP BY portal, other_portal, other, meaning
), by_chance AS (
    SELECT portal, attribute, other_portal, other,
        sum(our_shares.share * their_shares.share) AS share
    FROM our_shares JOIN their_shares USING (portal, other_portal, meaning) GROUP BY ALL
)
SELECT portal, attribute, other_portal, other, compared.items,
    coalesce(agreeing.items, 0) / compared.items, round(coalesce(by_chance.share, 0), 9)
FROM compared
LEFT JOIN agreeing USING (portal, attribute, other_portal, other)
LEFT JOIN by_chance USING (portal, attribute, other_portal, other)
"""


@dataclass(frozen=True)
class _Agreement:
    items: int = 0
    share: float | None = None
    by_chance: float = 0.0

    @property
    def beyond_chance(self) -> float:
        """Cohen's kappa, or 0 where there is too little to go on."""
        spread = self.items * (1 - self.by_chance)
        if self.share is None or spread < _FEWEST_ITEMS:
            return 0.0
        return (self.share - self.by_chance) / (1 - self.by_chance)


def connect_linked(attributes: pa.Table, links: pa.Table) -> duckdb.DuckDBPyConnection:
    """A database with `partners`, each link in both directions, and `known`, the source values.

    A value's `meaning` is the same for all its spellings: "Yes", "True" and "1.0", say.
    """
    db = duckdb.connect()
    db.register("attributes", attributes)
    db.register("links", links)
    db.execute(r"""
        CREATE TABLE partners AS
        SELECT left_portal AS portal, left_id AS item_id,
            right_portal AS other_portal, right_id AS other_id, score, true AS is_left FROM links
        UNION ALL SELECT right_portal, right_id, left_portal, left_id, score, false FROM links;

        CREATE TABLE known AS
        SELECT portal, item_id, attribute, value, CASE
            WHEN lower(value) IN ('yes', 'true') THEN '1.0'
            WHEN lower(value) IN ('no', 'false') THEN '0.0'
            ELSE coalesce(
                TRY_CAST(value AS DOUBLE)::VARCHAR,
                regexp_replace(lower(strip_accents(value)), '[\s_.,()''’/&-]+', '', 'g')
            ) END AS meaning
        FROM attributes SEMI JOIN partners USING (portal, item_id);
    """)
    return db


def match_attributes(
    attributes: pa.Table, links: pa.Table, same: AttributePairs = (), different: AttributePairs = ()
) -> pa.Table:
    """Match attributes one-to-one between portals, by their names and by agreement on links.

    `same` and `different` are pairs of "portal.attribute" that override the proposals.
    """
    with connect_linked(attributes, links) as db:
        names = sorted(db.sql("SELECT DISTINCT portal, attribute FROM attributes").fetchall())
        measured = {
            ((row[0], row[1]), (row[2], row[3])): _Agreement(*row[4:])
            for row in db.sql(_AGREEMENT).fetchall()
        }
    forced, barred = (_find_pairs(pairs, names) for pairs in (same, different))
    if clash := set(forced) & set(barred):
        both = " and ".join(".".join(attribute) for attribute in min(clash))
        raise UserError(f"{both} are listed both as the same and as different.")
    by_key: dict[str, list[Attribute]] = {}
    for name in names:
        by_key.setdefault(_key(name[1]), []).append(name)
    namesakes = [
        p for group in by_key.values() for p in combinations(group, 2) if p[0][0] != p[1][0]
    ]
    merits = {
        pair: _merit(_name_similarity(*pair), measured.get(pair, _Agreement()))
        for pair in sorted({*measured, *namesakes} - set(barred))
    }
    proposed = sorted((pair for pair in merits if merits[pair] > 0), key=lambda p: -merits[p])
    rows: list[dict[str, object]] = []
    taken: set[tuple[Attribute, str]] = set()
    for one, other in [*forced, *proposed]:
        slots = {(one, other[0]), (other, one[0])}
        origin = "user" if len(rows) < len(forced) else "proposed"
        if taken & slots and origin == "user":
            raise UserError(f"{'.'.join(one)} or {'.'.join(other)} is matched twice in one portal.")
        if not taken & slots:
            taken |= slots
            found = measured.get((one, other), _Agreement())
            row = (*one, *other, _name_similarity(one, other), found.share, found.items, origin)
            rows.append(dict(zip(MATCH_SCHEMA.names, row, strict=True)))
    return pa.Table.from_pylist(rows, MATCH_SCHEMA)


def _merit(name_similarity: float, agreement: _Agreement) -> float:
    """Equal names suffice; the less alike the names, the better the values must agree."""
    needed = _SOME_AGREEMENT if name_similarity >= _SIMILAR_NAME else _CLEAR_AGREEMENT
    if name_similarity < 1 and agreement.beyond_chance < needed:
        return 0.0
    return 2 * name_similarity + max(agreement.beyond_chance, 0)


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("s")


def _name_similarity(one: Attribute, other: Attribute) -> float:
    """1 for the same name, and nearly 1 where one name holds the other."""
    keys = _key(one[1]), _key(other[1])
    inside = 0.9 * fuzz.partial_ratio(*keys) if min(map(len, keys)) >= 4 else 0.0
    return round(max(fuzz.ratio(*keys), inside) / 100, 3)


def _find_pairs(pairs: AttributePairs, names: list[Attribute]) -> list[tuple[Attribute, Attribute]]:
    spelled = {".".join(name).casefold(): name for name in names}
    found = set()
    for pair in pairs:
        for text in pair:
            if text.casefold() not in spelled:
                nearest = max(spelled, key=lambda known: fuzz.ratio(known, text), default=None)
                hint = f" Did you mean {'.'.join(spelled[nearest])!r}?" if nearest else ""
                raise UserError(f"The integrate options name {text!r}, which no item has.{hint}")
        one, other = sorted(spelled[text.casefold()] for text in pair)
        if one[0] == other[0]:
            raise UserError(f"{pair[0]} and {pair[1]} belong to one portal; a match needs two.")
        found.add((one, other))
    return sorted(found)
