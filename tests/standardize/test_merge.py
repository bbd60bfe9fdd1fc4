"""The whole step: repeats, ids, items, filters, splits, the profile and the accounting."""

import json
from collections import Counter
from datetime import date

import pytest

from reviews_dag.errors import CheckFailedError, UserError
from reviews_dag.standardize import stage
from reviews_dag.standardize.merge.domain import infer_domain
from reviews_dag.standardize.options import Filters, PortalOptions

LONG = "A text that is long enough for nobody to type it twice by chance. " * 2


def review(review_id, item, user="u", text="Good", day="2020-01-01", rating=4):
    return {
        "review_id": review_id,
        "item_id": item,
        "user_id": user,
        "text": text,
        "date": day,
        "rating": rating,
    }


def test_only_certain_copies_are_dropped_and_doubtful_ones_share_a_side(standardize):
    reviews = [
        review("repeat", "a", "1"),
        review("repeat", "a", "1"),
        review("same but its id", "a", "1"),
        review("long", "a", "2", LONG),
        review("long copy", "b", "2", LONG),
        review("long repost", "a", "2", LONG, day="2021-01-01"),
        review("variant", "red", "3"),
        review("variant copy", "tan", "3"),
        review("short", "a", "4"),
        review("short elsewhere", "b", "4"),
        review("other stars", "tan", "3", rating=2),
        review("nobody", "a", "Anonymous"),
        review("nobody else", "a", "A TripAdvisor Member"),
    ]
    items = "id,name,parent_id\nred,Hat,p\ntan,Hat,p\n"
    build = standardize({"r": reviews, "i": items})
    rejects = build.rows("SELECT raw, line, reason FROM rejects ORDER BY line")
    assert [(json.loads(raw)["review_id"], line, reason) for raw, line, reason in rejects] == [
        ("repeat", 2, "duplicate: exact repeat"),
        ("same but its id", 3, "duplicate: exact repeat"),
        ("long copy", 5, "duplicate: copy under another item"),
        ("variant copy", 8, "duplicate: copy under another item"),
    ]
    sides = {
        row[0]: row[1:]
        for row in build.rows("SELECT review_id, split_group, split, time_split FROM reviews")
    }
    assert sides["short"] == sides["short elsewhere"]
    assert sides["long"] == sides["long repost"]
    assert sides["short"][0] != sides["repeat"][0]
    assert build.rows("SELECT file, records, reviews, items, rejects FROM dump_files") == [
        ("i", 2, 0, 2, 0),
        ("r", 13, 9, 0, 4),
    ]
    assert build.rows("SELECT item_id, name FROM items") == [
        ("a", None),
        ("b", None),
        ("red", "Hat"),
        ("tan", "Hat"),
    ]


def test_an_edit_replaces_its_review_and_a_reused_id_loses_nothing(standardize):
    build = standardize(
        {
            "2020-01": [review("1", "a", text="Old"), review("2", "a", "v")],
            "2020-02": [review("1", "a", text="New"), review("2", "b", "w")],
            "stars": "item_id,rating\na,5\na,5\n",
        }
    )
    rows = build.rows("SELECT review_id, text FROM reviews WHERE text IS NOT NULL ORDER BY 1")
    assert [(review_id[:2], text) for review_id, text in rows] == [
        ("1", "New"),
        ("2", "Good"),
        ("2~", "Good"),
    ]
    assert build.rows("SELECT count(*) FROM reviews WHERE rating = 5") == [(2,)]
    assert build.rows("SELECT file, reason FROM rejects") == [
        ("2020-01", "duplicate: replaced by an edited version")
    ]


def test_records_of_one_item_merge_and_an_alias_finds_it(standardize):
    business = {
        "id": "b",
        "alias": "sea-inn",
        "name": "Old Inn",
        "categories": [],
        "phone": "1",
        "price": "$",
    }
    excerpt = {"rating": 4, "time_created": "2020-01-01", "url": "https://yelp.com/biz/sea-inn?x"}
    build = standardize(
        {"1": [business], "2": "id,name,price,pool\nb,Sea Inn,$$,yes\n", "3": [excerpt]}
    )
    assert build.rows("SELECT portal, item_id, name, phone FROM items") == [
        ("yelp", "b", "Sea Inn", "1")
    ]
    assert build.rows("SELECT attribute, value FROM source_attributes ORDER BY 1") == [
        ("pool", "yes"),
        ("price", "$$"),
    ]
    assert build.rows("SELECT item_id FROM reviews") == [("b",)]


def test_filters_hold_together_and_what_they_drop_is_accounted_for(standardize):
    items = "id,name,city,category\na,A,Dover,Bars\nb,B,dover,BARS|Thai\n"
    items += "c,C,Dover,Spas\nd,D,Rye,Bars\ne,E,Dover,Bars\n"
    visits = ["ua", "ub", "va", "vb", "uc", "ud", "wa", "we"]
    reviews = [review(user + item, item, user) for user, item in visits]
    reviews.append(review("old", "e", "u", day="2019-12-31"))
    filters = Filters(
        categories="bars",
        cities=["Dover"],
        since=date(2020, 1, 1),
        until=date(2020, 1, 1),
        min_reviews_per_user=2,
        min_reviews_per_item=2,
    )
    build = standardize({"x/i": items, "x/r": reviews, "y/i": "id,name\n1,Inn\n"}, filters=filters)
    assert sorted(build.rows("SELECT review_id FROM reviews")) == [
        ("ua",),
        ("ub",),
        ("va",),
        ("vb",),
    ]
    assert build.rows("SELECT item_id FROM items") == [("a",), ("b",), ("1",)]
    assert Counter(reason for (reason,) in build.rows("SELECT reason FROM rejects")) == {
        "filtered: category": 2,
        "filtered: city": 2,
        "filtered: date": 1,
        "filtered: too few reviews of the item": 2,
        "filtered: too few reviews by the user": 1,
    }
    assert "No item of y has a city, so that filter leaves the portal whole." in build.notes


def test_splits_take_a_fifth_and_stay_put_as_data_grows(standardize):
    def ratings(numbers):
        rows = (f"u{n},i{n % 7},4,{1_500_000_000 + n * 86_400}\n" for n in numbers)
        return "user_id,item_id,rating,time\n" + "".join(rows)

    query = "SELECT review_id, split FROM reviews"
    before = set(standardize({"old": ratings(range(1000))}).rows(query))
    build = standardize({"new": ratings(range(1000, 2000))})
    assert before < set(build.rows(query))
    assert 350 < Counter(split for _, split in build.rows(query))["test"] < 450
    assert build.rows("SELECT count(*), min(user_id) FROM reviews WHERE time_split = 'test'") == [
        (400, "u1600")
    ]
    assert len(before - set(standardize({}, seed=1).rows(query))) > 200


def test_the_profile_follows_the_data_unless_configured(standardize):
    stays = [review(str(n), "a", text=f"Our room {n} had a soft bed.") for n in range(2)]
    files = {"x/r": [review("1", "a")], "y/r": stays}
    assert standardize(files).rows("FROM profile") == [("hotels", True, "y")]
    assert standardize({}, domain="beauty", primary="x").rows("FROM profile") == [
        ("beauty", False, "x")
    ]


@pytest.mark.parametrize(
    ("reviews", "items", "domain"),
    [
        (["The waiter brought cold food."], [], "restaurants"),
        ([], ["Lotus Day Spas Massage"], "beauty"),
        (["I bought this laptop."], [], "laptops"),
        (["Bought as a gift.", "Works.", "Good strings.", "Sturdy.", "Fits my room."], [], None),
    ],
)
def test_domain_inference(reviews, items, domain):
    assert infer_domain(reviews, items) == domain


ITEMS = "id,name,category\na,Inn,Bars\n"


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"notes": "colour,size\nred,2\n"}, {}, r"(?s)notes: .*colour, size.*Expected a Yelp"),
        ({"i": ITEMS, "r": "user_id,item_id,Note\nu,a,4\n"}, {}, "rating or item column"),
        ({"r": "user_id,item_id,rating\nu,a,\n"}, {}, "No review is left.*rating missing"),
        ({"i": ITEMS}, {"filters": Filters(categories="Bar")}, "most common are: Bars"),
        ({"i": ITEMS}, {"primary": "x"}, "not one of: own"),
        ({"x/i": ITEMS}, {"portals": {"y": PortalOptions()}}, "'y' .* has no files"),
        ({"i": ITEMS}, {"portals": {"x": PortalOptions(columns={"city": "Ort"})}}, "column 'Ort'"),
    ],
)
def test_failures_name_their_cause(standardize, files, options, message):
    with pytest.raises(UserError, match=message):
        standardize(files, **options)


def test_a_record_that_goes_missing_fails_the_accounting(standardize, monkeypatch):
    monkeypatch.setattr(stage, "_REJECTS", "FROM read_rejects")
    with pytest.raises(CheckFailedError, match="row_accounting"):
        standardize({"r": [review("1", "a")] * 2})
