import numpy as np
import pyarrow as pa
import pytest

from reviews_dag.errors import UserError
from reviews_dag.integrate.extension import extend_attributes, find_conflicts
from reviews_dag.integrate.matching import match_attributes


def matched(*arguments, **options):
    rows = match_attributes(*arguments, **options).to_pylist()
    return {(row["left_attribute"], row["right_attribute"], row["origin"]) for row in rows}


def added(*arguments, **options):
    return {tuple(row.values())[:4] for row in extend_attributes(*arguments, **options).to_pylist()}


@pytest.fixture(scope="module")
def two_portals(cells):
    random = np.random.default_rng(0)
    terrace, music = random.random((2, 80)) < 0.5
    return cells(
        a={"outdoor": terrace, "Genres": "drama", "cards": True, "music": music},
        b={"patio": np.where(terrace, "Yes", "No"), "genre": "Drama", "open": 1.0, "cast": "X"},
    )


def test_matches_come_from_names_and_from_agreement_beyond_chance(two_portals, links):
    expected = {("outdoor", "patio", "proposed"), ("Genres", "genre", "proposed")}
    assert matched(two_portals, links(80)) == expected


def test_the_user_overrides_proposals(two_portals, links):
    options = {"same": [("b.patio", "A.Music")], "different": [("a.genres", "b.genre")]}
    assert matched(two_portals, links(80), **options) == {("music", "patio", "user")}
    with pytest.raises(UserError, match=r"Did you mean 'a\.music'"):
        matched(two_portals, links(80), same=[("a.musik", "b.patio")])
    with pytest.raises(UserError, match="matched twice"):
        matched(two_portals, links(80), same=[("a.music", "b.patio"), ("a.cards", "b.patio")])


def test_gaps_are_filled_and_conflicts_recorded(cells, links):
    attributes = cells(
        a={"wifi": ["true", None, "true", None]},
        b={"wifi": ["Yes", "Yes", "No", "No"], "cast": [["X", "Y"], None, None, "Z"]},
    )
    assert added(attributes, links(3)) == {
        ("a", "0", "cast", "X"),
        ("a", "0", "cast", "Y"),
        ("a", "1", "wifi", "true"),
    }
    conflicts = find_conflicts(attributes, links(3), match_attributes(attributes, links(3)))
    assert [tuple(row.values()) for row in conflicts.to_pylist()] == [
        ("a", "2", "wifi", "b", "2", "true", "No")
    ]
    assert ("a", "2", "b.wifi", "No") in added(attributes, links(3), copy_matching=True)


def test_another_scale_is_translated(cells, links):
    attributes = cells(a={"price": ["1", "2"] * 4 + [None]}, b={"price": ["$", "$$"] * 4 + ["$$"]})
    assert added(attributes, links(9)) == {("a", "8", "price", "2")}
    assert len(find_conflicts(attributes, links(9), match_attributes(attributes, links(9)))) == 0


def test_a_value_that_both_portals_use_is_never_translated(cells, links):
    attributes = cells(a={"price": ["$"] + ["$$"] * 8 + [None]}, b={"price": ["$"] * 10})
    assert added(attributes, links(10)) == {("a", "9", "price", "$")}
    conflicts = find_conflicts(attributes, links(10), match_attributes(attributes, links(10)))
    assert set(conflicts["value"].to_pylist()) == {"$$"}


def test_namesakes_declared_different_are_not_mixed(cells, links):
    attributes = cells(a={"size": ["big", None]}, b={"size": [None, "42"]})
    matches = match_attributes(attributes, links(2), different=[("a.size", "b.size")])
    assert added(attributes, links(2), matches) == {
        ("a", "1", "b.size", "42"),
        ("b", "0", "a.size", "big"),
    }


def test_the_surest_of_several_partners_gives_the_value(cells, links):
    attributes = cells(a={"x": ["1"]}, b={"director": ["Ann"]}, c={"directors": ["Bob"]})
    three = pa.concat_tables([links(1, score=0.7), links(1, right="c"), links(1, "b", "c")])
    assert {row for row in added(attributes, three) if row[0] == "a"} == {
        ("a", "0", "director", "Bob")
    }
