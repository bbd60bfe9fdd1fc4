"""Which items a top list may hold, and in what order."""

import numpy as np
import pandas as pd
import pytest

from reviews_dag.advice.aspect_choice import read_chooser
from reviews_dag.advice.fitting import fit_advisor
from reviews_dag.advice.lists import recommendation_tables
from reviews_dag.errors import UserError
from reviews_dag.hashing import user_id_from_name

BOSTON, CHICAGO = (42.36, -71.06), (41.88, -87.63)


@pytest.fixture(scope="module")
def towns():
    """Boston has 40 places, the even ones sushi bars and the odd ones diners, and its people
    keep to one kind. Chicago has four."""
    random = np.random.default_rng(0)
    items = [(f"b{n}", "Boston", "MA", BOSTON[0] + n / 200, BOSTON[1], n == 2) for n in range(40)]
    items += [(f"c{n}", "Chicago", "IL", *CHICAGO, False) for n in range(4)]
    items += [(name, "Boston", "MA", *BOSTON, False) for name in ("obscure", "unrated")]
    columns = ["item_id", "city", "region", "latitude", "longitude", "is_closed"]
    reviews = [
        (f"u{user}", f"b{2 * place + user % 2}", 1 if place == 2 else random.integers(4, 6))
        for user in range(160)
        for place in random.choice(20, 5, replace=False)
    ]
    reviews += [(f"v{user}", f"c{place}", 4) for user in range(5) for place in range(4)]
    reviews += [("u0", "obscure", 5), ("tourist", "c0", 5)]
    categories = [(f"b{n}", "category", ["Sushi Bars", "Cafés"][n % 2]) for n in range(40)]
    return fit_advisor(
        pd.DataFrame(reviews, columns=["user_id", "item_id", "rating"]),
        pd.DataFrame(items, columns=columns),
        pd.DataFrame(categories, columns=["item_id", "attribute", "value"]),
    )


def listed(advisor, user, count=10, **options):
    return [item.item_id for item in advisor.recommend(user, count, **options).items]


def test_lists_follow_what_users_visit_and_skip_what_they_would_dislike(towns):
    for user in range(6):
        places = [int(item[1:]) for item in listed(towns, f"u{user}")]
        assert [place % 2 for place in places] == [user % 2] * 10
        assert not {4, 5} & set(places)


def test_rated_closed_and_barely_reviewed_items_are_left_out(towns):
    rated = towns.db.sql("SELECT item_id FROM reviews WHERE user_id = 'u2'").fetchall()
    expected = {f"b{n}" for n in range(40)} - {"b2"} - {item for (item,) in rated}
    assert set(listed(towns, "u2", 100)) == expected


def test_lists_keep_to_the_users_area_until_it_is_used_up(towns):
    answer = towns.recommend("tourist")
    assert {item.item_id for item in answer.items} == {"c1", "c2", "c3"}
    assert "Only 3" in answer.notes[0]
    assert len(listed(towns, "tourist", anywhere=True)) == 10
    regular = towns.recommend("v0")
    assert [item.city for item in regular.items] == ["Boston"] * 10
    assert "elsewhere" in regular.notes[0]


def test_filters(towns):
    for city in ("chicago", "Chicago, IL"):
        assert sorted(listed(towns, "u0", city=city)) == ["c0", "c1", "c2", "c3"]
    assert [int(item[1:]) % 2 for item in listed(towns, "u0", category="cafes")] == [1] * 10
    assert sorted(listed(towns, "tourist", near=BOSTON, within_km=2)) == ["b0", "b1", "b3"]
    assert listed(towns, "u0", city="Chicago", category="Cafés") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"city": "Bostn"}, "nearest names are: Boston"),
        ({"category": "'; --"}, "No item has the category"),
        ({"within_km": 5}, "needs a point"),
        ({"near": (-122, 37)}, "not a latitude"),
        ({"near": BOSTON, "within_km": -1}, "above 0"),
        ({"model": "svd"}, "no model 'svd'"),
        ({"count": 0}, "1 or more"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(towns, options, message):
    with pytest.raises(UserError, match=message):
        towns.recommend("u0", **options)


def test_a_newcomer_gets_well_liked_items_and_is_told_so(towns):
    answer = towns.recommend("stranger")
    assert not answer.known_user and "newcomer" in answer.notes[0]
    assert len(answer.items) == 10 and min(item.p_like for item in answer.items) > 0.8


def test_a_user_known_only_by_name_is_found_by_that_name():
    names = ["Ann", "Bob"]
    reviews = {"user_id": [user_id_from_name(name) for name in names] * 6, "rating": [5, 1] * 6}
    advisor = fit_advisor(pd.DataFrame(reviews | {"item_id": range(12)}))
    pairs = pd.DataFrame({"user_id": [*names, None], "item_id": "new"})
    ann, bob, nobody = advisor.predict(pairs)["rating"].to_pylist()
    assert ann - 0.5 > nobody > bob + 0.5


def test_the_table_holds_what_the_command_says(advisor):
    chooser = read_chooser(advisor.db, advisor.recommender, "user")
    table = next(recommendation_tables(chooser, 10)).to_pandas()
    assert table.user_id.nunique() == len(advisor.recommender.index.user_ids)
    for user in table.user_id.unique()[::100]:
        rows, items = table[table.user_id == user], advisor.recommend(user).items
        assert rows.item_id.tolist() == [item.item_id for item in items]
        assert [list(names) for names in rows.try_aspects] == [
            [advice.aspect for advice in item.try_aspects] for item in items
        ]


@pytest.mark.parametrize(
    ("reviews", "message"),
    [
        ({"item": ["x"], "rating": [4]}, "need the columns item_id"),
        ({"item_id": ["x"], "rating": [10]}, "from 0 to 5"),
        ({"item_id": ["x"], "rating": ["good"]}, "wrong kind"),
        ({"item_id": [], "rating": []}, "no reviews"),
        ({"item_id": ["x", "y"], "rating": [4, 4], "review_id": [1, 1]}, "only once"),
    ],
)
def test_bad_frames_are_refused_with_their_cause(reviews, message):
    with pytest.raises(UserError, match=message):
        fit_advisor(pd.DataFrame(reviews))


def test_ids_are_found_whatever_type_pandas_gave_their_column():
    users = [12345678901234, 42, None] * 4
    reviews = pd.DataFrame({"user_id": users, "item_id": [*range(11), "b"], "rating": 4})
    advisor = fit_advisor(reviews.assign(postal_code=[2134, "N1"] * 6))
    assert advisor.recommend("42").known_user and advisor.recommend("12345678901234").known_user
    assert advisor.user_numbers(reviews.user_id[:3]).tolist() == [0, 1, 2]
    assert len(advisor.predict(reviews)) == 12


@pytest.mark.parametrize(
    ("polarity", "aspects", "message"),
    [(None, ["soup"], "polarity is"), ("positive", ["soup", "soup"], "only once")],
)
def test_bad_mentions_and_vocabularies_are_refused(polarity, aspects, message):
    reviews = pd.DataFrame({"review_id": ["r"], "item_id": "x", "rating": 4})
    mentions = pd.DataFrame({"review_id": ["r"], "aspect": "soup", "polarity": polarity})
    controls = {"user_controls": True, "management_controls": True}
    with pytest.raises(UserError, match=message):
        fit_advisor(reviews, None, None, mentions, pd.DataFrame({"aspect": aspects} | controls))
