import duckdb
import pyarrow as pa
import pytest

from reviews_dag.link.entity_ids import assign_entity_ids
from reviews_dag.link.labels import Label, save_labels
from reviews_dag.link.steps import LABELS_FOLDER, LINK_BASELINES, LINK_ITEMS
from reviews_dag.link.tables import LINKS


def market(**portals):
    items = pa.concat_tables(
        rows.append_column("portal", pa.repeat(name, len(rows))) for name, rows in portals.items()
    )
    attributes = duckdb.sql(
        "SELECT portal, item_id, 'category' AS attribute, category AS value, 'source' AS origin "
        "FROM items"
    )
    return {
        "profile": pa.table({"primary_portal": ["yelp"]}),
        "items": items.drop_columns("category"),
        "source_attributes": attributes.to_arrow_table(),
    }


def rows(build, query):
    return build.db.sql(query).fetchall()


def test_a_market_is_linked_explained_and_compared(run_step, places, id_pairs):
    inputs = market(yelp=places.left, other=places.right)
    build = run_step(LINK_ITEMS, inputs)
    links = build.db.sql("FROM links").to_arrow_table()
    assert len(id_pairs(links) ^ id_pairs(places.gold)) <= 3
    weights = dict(
        rows(
            build,
            "SELECT attribute, avg(weight) FROM link_evidence SEMI JOIN links "
            "USING (left_id, right_id) WHERE similarity = 1 GROUP BY ALL",
        )
    )
    assert weights["name"] > weights["category"]
    assert weights["phone"] > 2
    baselines = run_step(LINK_BASELINES, {**inputs, "links": links})
    shared = "SELECT model, value FROM link_baseline_metrics WHERE metric LIKE '%shared'"
    assert {model for model, count in rows(baselines, shared) if count > 150} == {
        "rule",
        "ensemble",
    }


def test_one_portal_gives_entities_and_a_note(run_step, places):
    build = run_step(LINK_ITEMS, market(yelp=places.left))
    assert rows(build, "SELECT count(DISTINCT entity_id) FROM entities") == [(400,)]
    assert rows(build, "FROM links") == []
    assert "one portal" in build.notes[0]


def test_ids_and_labels_last_from_night_to_night(run_step, places, tmp_path):
    first = run_step(LINK_ITEMS, market(yelp=places.left, other=places.right.slice(100)))
    ((left, right),) = rows(first, "SELECT left_id, right_id FROM links LIMIT 1")
    labels = [
        Label(("yelp", left), ("other", right), False),
        Label(("yelp", "gone"), ("other", right), True),
    ]
    save_labels(labels, tmp_path / "edits" / LABELS_FOLDER)
    second = run_step(LINK_ITEMS, market(yelp=places.left, other=places.right), previous=first)
    assert (left, right) not in rows(second, "SELECT left_id, right_id FROM links")
    assert "yelp:gone" in second.notes[0]
    changed = set(rows(first, "FROM entities")) - set(rows(second, "FROM entities"))
    assert [item for _, item, _ in changed] in ([left], [right])


def test_an_id_follows_most_of_its_items_and_is_never_reused():
    def assign(clusters, previous=None):
        items = pa.table({"portal": ["p"] * 3, "item_id": list("abc"), "cluster": clusters})
        return assign_entity_ids(duckdb.connect(), items, previous).sort_by("item_id")

    together = assign([0, 0, 0])
    a, b, c = assign([0, 1, 1], together)["entity_id"].to_pylist()
    assert b == c == together["entity_id"][0].as_py() != a


@pytest.mark.parametrize(
    ("pairs", "passes"), [("ax by", True), ("ax ay bx by", True), ("ax ay by", False)]
)
def test_the_one_to_one_check(pairs, passes):
    left, right = zip(*pairs.split(), strict=True)
    portals = {"left_portal": ["l"] * len(left), "right_portal": ["r"] * len(left)}
    db = duckdb.connect()
    db.register("links", pa.table({**portals, "left_id": left, "right_id": right}))
    assert (db.sql(LINKS.rules[0].offenders).fetchall() == []) == passes
