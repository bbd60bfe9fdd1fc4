"""Contracts of the link stage's tables."""

from reviews_dag.contracts import Column, Reference, Rule, Table
from reviews_dag.shared_tables import METRICS

_PAIR = (
    Column("left_portal", "VARCHAR", "The primary portal where it takes part, else the first."),
    Column("left_id", "VARCHAR", "The item's id in the left portal."),
    Column("right_portal", "VARCHAR", "The other portal."),
    Column("right_id", "VARCHAR", "The item's id in the right portal."),
)
_PAIR_KEY = tuple(column.name for column in _PAIR)
_SCORE = Column("score", "DOUBLE", "How sure the method is, from 0 to 1.", between=(0, 1))
_BOTH_ITEMS = tuple(
    Reference((f"{side}_portal", f"{side}_id"), "items", ("portal", "item_id"))
    for side in ("left", "right")
)


def _link_table(name: str, description: str, *rules: Rule) -> Table:
    # Links are one-to-one between entities exactly when they fall into complete blocks: each of
    # a block's left items is linked with each of its right items, and with no other.
    one_to_one = Rule(
        "one_to_one",
        "Links are one-to-one between entities: only copies of one item share a partner.",
        f"""WITH partners AS (
            SELECT left_portal, left_id, right_portal, list_sort(list(right_id)) AS right_ids
            FROM {name} GROUP BY ALL
        )
        SELECT left_portal, right_portal, right_id
        FROM {name} JOIN partners USING (left_portal, left_id, right_portal)
        GROUP BY ALL HAVING count(DISTINCT right_ids) > 1""",
    )
    return Table(name, description, (*_PAIR, _SCORE), _PAIR_KEY, _BOTH_ITEMS, (one_to_one, *rules))


LINKS = _link_table(
    "links",
    "One row per pair of items in two portals that are the same thing. Where a portal lists an "
    "item twice, each of its ids has a row.",
    Rule(
        "links_are_entities",
        "Two items of different portals are linked exactly when they share an entity.",
        """WITH same AS (
            SELECT a.portal, a.item_id, b.portal, b.item_id
            FROM entities a JOIN entities b USING (entity_id) WHERE a.portal <> b.portal
        ), linked AS (
            SELECT left_portal, left_id, right_portal, right_id FROM links
            UNION ALL SELECT right_portal, right_id, left_portal, left_id FROM links
        )
        (FROM same EXCEPT FROM linked) UNION ALL (FROM linked EXCEPT FROM same)""",
    ),
)
RULE_LINKS = _link_table(
    "rule_links", "One row per link of the paper's rule: similar names under 100 m apart."
)
ENSEMBLE_LINKS = _link_table(
    "ensemble_links", "One row per link of the paper's ensemble self-learning."
)

ENTITIES = Table(
    "entities",
    "One row per item, with the entity that it shares with its duplicates and linked items.",
    (
        Column("portal", "VARCHAR", "The item's portal."),
        Column("item_id", "VARCHAR", "The portal's own id of the item."),
        Column("entity_id", "VARCHAR", "The entity's id, which stays the same from run to run."),
    ),
    key=("portal", "item_id"),
    references=(Reference(("portal", "item_id"), "items"),),
    rules=(
        Rule(
            "every_item",
            "Every item belongs to an entity.",
            "SELECT portal, item_id FROM items ANTI JOIN entities USING (portal, item_id)",
        ),
    ),
)

LINK_CANDIDATES = Table(
    "link_candidates",
    "One row per pair that the method linked, nearly linked, or found best for an unlinked item. "
    "Samples for labelling are drawn from it.",
    (*_PAIR, _SCORE, Column("linked", "BOOLEAN", "The method's own verdict, before any label.")),
    key=_PAIR_KEY,
    references=_BOTH_ITEMS,
)

LINK_EVIDENCE = Table(
    "link_evidence",
    "One row per attribute compared for a link, or for a near miss among `link_candidates`.",
    (
        *_PAIR,
        Column("attribute", "VARCHAR", "The attribute."),
        Column("left_value", "VARCHAR", "The left item's value, cut short.", nullable=True),
        Column("right_value", "VARCHAR", "The right item's value, cut short.", nullable=True),
        Column(
            "similarity",
            "DOUBLE",
            "How well the values agree; empty where one is missing.",
            nullable=True,
            between=(0, 1),
        ),
        Column(
            "weight",
            "DOUBLE",
            "The log-odds that it adds to the link or takes away; default method only.",
            nullable=True,
        ),
    ),
    key=(*_PAIR_KEY, "attribute"),
)

LINK_METRICS = METRICS.part(
    "link_metrics",
    "One row per count of links and duplicates, and per estimate from labelled samples.",
)
LINK_BASELINE_METRICS = METRICS.part(
    "link_baseline_metrics", "One row per figure that sets the paper's methods beside `links`."
)
