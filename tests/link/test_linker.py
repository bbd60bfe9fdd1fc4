import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews_dag.errors import UserError
from reviews_dag.link.duplicates import duplicate_groups
from reviews_dag.link.ensemble import yules_q
from reviews_dag.link.labels import Label
from reviews_dag.link.linker import Linkage, link_tables
from reviews_dag.link.model import MatchModel
from reviews_dag.link.records import prepare_records
from reviews_dag.link.resolution import one_to_one
from reviews_dag.synthetic.places import place_pair

PLACE = "id|name|address|phone"


@pytest.mark.parametrize(
    ("method", "least"), [("default", 0.98), ("ensemble", 0.85), ("rule", 0.8)]
)
def test_planted_links_are_found(places, linked, id_pairs, method, least):
    found, gold = linked(places.left, places.right, method=method), id_pairs(places.gold)
    assert 2 * len(found & gold) / (len(found) + len(gold)) > least


def test_tables_without_matches_give_next_to_no_links(linked):
    apart = place_pair(1000, shared=0, seed=4)
    assert len(linked(apart.left, apart.right)) <= 5


def test_ids_and_the_order_of_rows_and_columns_do_not_matter(places):
    shuffled = places.right.take(np.random.default_rng(0).permutation(400)).to_pandas()
    shuffled = shuffled.assign(item_id=shuffled.item_id.str[::-1]).iloc[:, ::-1]
    again = link_tables(places.left, shuffled).to_pandas()
    first = link_tables(places.left, places.right).to_pandas()
    pd.testing.assert_frame_equal(again.assign(right_id=again.right_id.str[::-1]), first)


def test_branches_and_neighbours_stay_apart(table, linked):
    left = table(
        PLACE,
        "a|Subway|12 Elm Street|212-555-0101",
        "b|Subway|840 Oak Avenue|212-555-0102",
        "c|Sushi You|246 E 51st St|212-555-0103",
    )
    right = table(
        PLACE,
        "x|Subway|840 Oak Ave|(212) 555-0102",
        "y|Subway|77 Pine Rd|(212) 555-0104",
        "z|Sushi Ko|250 E 51st St|(212) 555-0105",
    )
    assert linked(left, right) == {("b", "x")}


def test_an_item_that_fits_two_branches_equally_gets_neither(table, linked):
    right = table(PLACE, "x|Zanzibar Grill|1 Elm St|", "y|Zanzibar Grill|9 Oak St|")
    assert linked(table("id|name", "a|Zanzibar Grill"), right) == set()
    assert linked(table("id|name", "a|Zanzibar Grill"), right.slice(1)) == {("a", "y")}


def test_each_id_of_a_duplicate_gets_a_row(table, linked):
    left = table(PLACE, "a|Blue Heron|5 Elm St|2125550101", "b|Blue Heron|5 Elm Street|")
    right = table(PLACE, "x|The Blue Heron|5 Elm St|212 555 0101", "y|Red Fox|9 Oak St|")
    assert linked(left, right) == {("a", "x"), ("b", "x")}


@pytest.mark.parametrize(
    ("header", "rows", "entities"),
    [
        ("name", ["Holiday Inn", "Holiday Inn"], 2),
        ("name|category", ["|Hotels"] * 30, 30),
        ("stars|category", ["4|Hotels"] * 30, 30),
        ("name|category", ["Holiday Inn|Hotels"] * 30, 30),
        ("name|city", ["Subway|Reno", "Subway|Reno"], 2),
        ("name|address|city", ["Subway|1 Main St|Reno", "Subway|1 Main St|Elko"], 2),
        ("name|address|city", ["Subway|1 Main St|Reno", "SUBWAY|1 Main Street|Reno"], 1),
        ("name|lat|lon", ["Subway|40|-75", "Subway|40.0002|-75", "Subway|40.003|-75"], 2),
        ("title|year|genre", ["Dune|1984|sf", "Dune||sf", "Dune|2021|sf"], 2),
        ("title|brand|colour", ["Mug|Acme|red", "Mug|Acme|", "Mug 2|Acme|red"], 2),
    ],
)
def test_only_sure_copies_merge_within_a_table(table, header, rows, entities):
    assert len(set(duplicate_groups(prepare_records(table(header, *rows))))) == entities


def test_a_full_row_without_a_year_does_not_join_a_film_and_its_remake(table):
    rows = ["Dune|1984|sf||", "Dune||sf|epic|en", "Dune|2021|sf||", "Up|2009|||", "Up|2009|||en"]
    records = prepare_records(table("title|year|genre|tag|language", *rows))
    assert len(set(duplicate_groups(records))) == 4


@pytest.mark.parametrize(
    ("address", "phone", "is_linked"),
    [
        ("900 Oak Ave", "918-555-7272", False),
        ("900 Oak Ave", "+1 775 555 7272", True),
        ("900 Oak Ave", "555-7272", True),
        ("12 Elm St", "918-555-7272", True),
    ],
)
def test_one_local_number_in_two_areas_does_not_link_branches(
    table, linked, address, phone, is_linked
):
    left = table(PLACE, "a|Papa Luigi|12 Elm St|775-555-7272")
    assert bool(linked(left, table(PLACE, f"x|Papa Luigi|{address}|{phone}"))) == is_linked


def test_remakes_and_sequels_stay_apart(table, linked):
    left = table("id|title", "a|Thing, The (1982)", "b|Thing, The (2011)", "c|Rocky II (1979)")
    right = table("id|name|released", "x|The Thing|2011-10-14", "y|Rocky III|1982-05-28")
    assert linked(left, right) == {("b", "x")}


def test_model_codes_decide_between_products(table, linked):
    left = table("id|title|modelno", "a|Acme Air Purifier|AP-350X", "b|Acme Air Purifier|AP-720Z")
    right = table("id|title|modelno", "x|Acme purifier AP720Z, white|", "y|Acme Toaster|T-11000")
    assert linked(left, right) == {("b", "x")}


@pytest.mark.parametrize("header", ["curator", "kept_by"])
def test_an_unknown_shared_column_helps(linked, header):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghik"), 7)) for _ in range(300)]
    left = pd.DataFrame({"name": words[:100] * 2, "curator": words[100:]})
    assert linked(left, left.rename(columns={"curator": header})) == {
        (str(n), str(n)) for n in range(200)
    }


def test_three_portals_give_consistent_clusters(places, id_pairs):
    third = places.left.slice(0, 300).drop_columns(["phone", "address"])
    tables = {"a": places.left, "b": places.right, "c": third}
    linkage = Linkage({name: prepare_records(rows) for name, rows in tables.items()})
    entities = linkage.entities.to_pandas()
    assert not entities.duplicated(["portal", "cluster"]).any()
    sizes = entities.cluster.value_counts()
    assert (sizes == 3).sum() > 150
    assert len(linkage.links) == (sizes * (sizes - 1) // 2).sum()


def test_labels_override_the_model(places, id_pairs):
    portals = {"l": prepare_records(places.left), "r": prepare_records(places.right)}
    before = id_pairs(Linkage(portals).links)
    (a, x), (b, y), (c, z) = sorted(before)[:3]
    labels = [Label(("l", a), ("r", x), False), Label(("r", z), ("l", b), True)]
    after = id_pairs(Linkage(portals, labels=labels).links)
    assert after == before - {(a, x), (b, y), (c, z)} | {(b, z)}


def test_contradictory_labels_are_refused(table):
    portals = {side: prepare_records(table("id|name", "1|One", "2|Two")) for side in "lr"}
    verdicts = [("1", "1", True), ("1", "2", True), ("2", "2", True), ("2", "1", False)]
    labels = [Label(("l", one), ("r", other), same) for one, other, same in verdicts]
    with pytest.raises(UserError, match="contradict"):
        Linkage(portals, labels=labels)


def test_bad_tables_get_a_clear_error(table):
    good = table("id|name", "1|Blue Heron")
    with pytest.raises(UserError, match="'1' occurs more than once in the right table"):
        link_tables(good, table("id|name", "1|a", "1|b"))
    with pytest.raises(UserError, match="Row 2 of the left table has no id"):
        link_tables(table("id|name", "1|a", "|b"), good)
    repeated = pa.table({"name": ["Blue Heron"] * 1500, "year": [1999] * 1500})
    with pytest.raises(UserError, match="repeated so often"):
        link_tables(repeated, repeated)


CELLS = st.none() | st.sampled_from(
    ["Elm Bar", "1 Elm St", "40.1", "5550142", "1999", "é", "-", "超市"]
)
HEADERS = st.sets(st.sampled_from(["name", "address", "phone", "lat", "lon", "year", "upc", "x"]))


@st.composite
def odd_tables(draw):
    size = draw(st.integers(0, 5))
    column = st.lists(CELLS, min_size=size, max_size=size)
    columns = {header: pa.array(draw(column), "str") for header in sorted(draw(HEADERS))}
    return pa.table({"id": pa.array(range(size), "int64"), **columns})


@settings(max_examples=120)
@given(odd_tables(), odd_tables(), st.sampled_from(["default", "ensemble", "rule"]))
def test_any_tables_give_links_that_are_one_to_one_between_entities(left, right, method):
    linkage = Linkage({"l": prepare_records(left), "r": prepare_records(right)}, method)
    links = linkage.links.to_pandas()
    assert links.score.between(0, 1).all()
    partners = set(links.groupby("left_id").right_id.apply(frozenset))
    assert sum(map(len, partners)) == links.right_id.nunique()
    explained = {row for part in linkage.evidence() for row in part["left_id"].to_pylist()}
    assert explained == set(links.left_id)


@given(
    st.dictionaries(st.tuples(st.integers(0, 4), st.integers(5, 9)), st.floats(0, 1), min_size=1)
)
def test_one_to_one_is_greedy_by_score(scores):
    first, second = np.array(list(scores)).T
    expected, claimed = set(), set()
    for number, pair in sorted(enumerate(scores), key=lambda entry: -scores[entry[1]]):
        if claimed.isdisjoint(pair):
            expected.add(number)
            claimed.update(pair)
    merit = np.array(list(scores.values()))
    assert set(one_to_one(first, second, merit, merit >= 0)) == expected


def test_beliefs_equal_the_marginals_of_all_matchings():
    pairs, odds = [(0, 3), (0, 4), (1, 4), (2, 4), (2, 5)], np.array([2.0, 5.0, 1.0, 3.0, 0.5])
    total, marginals = 0.0, np.zeros(5)
    for chosen in map(np.array, itertools.product([False, True], repeat=5)):
        rows = np.array(pairs)[chosen].ravel()
        if len(set(rows)) == len(rows):
            total += odds[chosen].prod()
            marginals += chosen * odds[chosen].prod()
    model = MatchModel(np.ones(1), 0.0, (0.02, 0.02))
    beliefs = model.beliefs(np.log(odds)[None].astype(np.float32), *np.array(pairs).T.copy())
    np.testing.assert_allclose(beliefs.exclusive, marginals / total, rtol=1e-5)


def test_the_rule_is_as_published(table, linked):
    header = "id|name|lat|lon"
    left = table(header, "a|Lantern House|40.0|-75.0", "b|Copper Kettle|41.0|-75.0")
    right = table(header, "x|Lantern Hause|40.0008|-75.0", "y|Copper Kettle|41.001|-75.0")
    assert linked(left, right, method="rule") == {("a", "x")}  # 89 m and 111 m apart


def test_yules_q():
    one, other = np.array([[1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0]], bool)
    assert yules_q(one, other) == pytest.approx((2 * 3 - 1) / (2 * 3 + 1))
