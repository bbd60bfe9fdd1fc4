"""Each format, on invented records in the shape that its publisher describes."""

from datetime import datetime
from random import Random

import pytest

from benchmarks import standardize_formats
from reviews_dag.standardize import messages
from reviews_dag.standardize.recognition import all_formats
from reviews_dag.standardize.tally import Tally
from tests.standardize.item_samples import ITEMS
from tests.standardize.review_samples import REVIEWS, YELP


def picked(row, expected):
    return {name: row[name] for name in expected}


@pytest.mark.parametrize(("content", "expected"), REVIEWS.values(), ids=REVIEWS)
def test_reviews_are_read_and_names_are_not_kept(read, content, expected):
    shard = read(content, name="hotel_345.txt")
    expected = {"rating": 4, "text": "Good", "reviewed_at": datetime(2014, 3, 2)} | expected
    assert [picked(review, expected) for review in shard.reviews] == [expected]
    assert not shard.rejects
    assert "Wilma" not in repr(shard)


@pytest.mark.parametrize(("content", "expected", "attributes"), ITEMS.values(), ids=ITEMS)
def test_items_are_read_without_their_average_rating(read, content, expected, attributes):
    shard = read(content)
    expected = {"name": "Inn"} | expected
    assert [picked(item, expected) for item in shard.items] == [expected]
    assert shard.attributes[shard.items[0]["item_id"]] == attributes
    assert not shard.reviews


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ([{"user_id": "u", "name": "Wilma", "review_count": 1, "average_stars": 4}], "Yelp users"),
        ([{"user_id": "u", "business_id": "b", "text": "Go", "date": "2020-01-01"}], "Yelp tips"),
        ([{"business_id": "b", "date": "2020-01-01 10:00:00, 2020-01-02"}], "Yelp check-ins"),
        ([{"business_id": "b", "time": {"Fri-0": 2}}], "Yelp check-ins"),
        ("business_id,time.Fri-0\nb,2\n", "Yelp check-ins"),
        ([{"business_id": "b", "checkin_info": {"9-5": 1}, "type": "checkin"}], "Yelp check-ins"),
        ([{"photo_id": "p", "business_id": "b", "caption": "", "label": "food"}], "Yelp photos"),
        ("id,name,email\n1,Wilma,w@example.com\n", "Lists of people"),
        ("userId,movieId,tag,timestamp\n1,2,fun,1393718400\n", "MovieLens tags"),
        ("1::2::good fun::1393718400\n", "MovieLens tags"),
        ("1::F::25::3::02030-1234\n", "MovieLens users"),
        ("1|30|F|baker|02030\n", "MovieLens users"),
        ("business_id,weekday,hour,checkins\nb,Fri,9:00,2\n", "Yelp check-ins"),
        ({"data": [{"id": 7, "is_blessed": False, "images": {}}]}, "TripAdvisor API photos"),
    ],
)
def test_other_files_of_a_dump_are_set_aside(read, content, kind):
    shard = read(content)
    assert [(file.format, file.note) for file in shard.files] == [(kind, f"{kind} are not used.")]
    assert not (shard.reviews or shard.items or shard.rejects)


def test_the_splits_beside_movielens_100k_are_repeats(standardize):
    ratings = [f"{user}\t1\t4\t88000000{user}\n" for user in range(1, 6)]
    build = standardize(
        {
            "u.data": "".join(ratings),
            "u1.base": "".join(ratings[:4]),
            "u1.test": ratings[4],
            "u.info": "5 users\n1 items\n5 ratings\n",
            "u.genre": "unknown|0\nAction|1\n",
            "u.occupation": "baker\nother\n",
        }
    )
    assert build.rows("SELECT count(*) FROM reviews") == [(5,)]
    assert build.rows("SELECT kind, count(*) FROM rejects GROUP BY 1") == [("duplicate", 5)]


@pytest.mark.parametrize(
    "content",
    ["Wilma,Dover,4\nAl,Deal,5\n", "Wilma;w@example.com\nAl;a@example.com\n", "Wilma\nAl\n"],
)
def test_the_first_record_of_an_unknown_file_is_not_kept_as_its_header(read, content):
    files = read(content).files
    assert "Wilma" not in repr(files)
    assert "no header row" in messages.nothing_recognised("", files)


def test_the_benchmark_times_every_format():
    reviews = standardize_formats.yelp_reviews(200)[:20]
    dumps = [standardize_formats.dump_for(case, reviews) for case in standardize_formats.CASES]
    timed = {standardize_formats.timed_read(dump)[0].format for dump in dumps}
    assert timed == {format.name for format in all_formats() if not format.is_set_aside}


def test_a_field_that_the_first_records_lack_is_still_read(read):
    bare = {"reviewerID": "A1", "asin": "B1", "overall": 5.0}
    assert read([bare] * 300 + [bare | {"reviewText": "Late"}]).reviews[-1]["text"] == "Late"


def test_long_numeric_ids_keep_every_digit(read):
    shard = read([YELP | {"date": "2014-03-02", "user_id": 2**70 + 1}])
    assert shard.reviews[0]["user_id"] == str(2**70 + 1)


JSON_SAMPLES = [
    content if isinstance(content, dict) else content[0]
    for content, *_ in [*REVIEWS.values(), *ITEMS.values()]
    if not isinstance(content, str)
]
ODD_VALUES = [None, True, -1, 1e300, 10**30, "", " ", "\ud83d", "{", "[1]", "{'a': []}", [], {}]
ODD_VALUES += [[None], [[1]], [{"\ud83d": "x"}], {"": {"a": 1}}]


def with_odd_values(value, random):
    if random.random() < 0.2:
        return random.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {name: with_odd_values(inner, random) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_odd_values(inner, random) for inner in value]
    return value


@pytest.mark.parametrize("sample", JSON_SAMPLES)
def test_values_of_any_type_in_any_field_are_read_or_rejected(read, monkeypatch, sample):
    monkeypatch.setattr(Tally, "close", lambda tally, _: tally.flush())
    random = Random(0)
    shard = read([sample] * 200 + [with_odd_values(sample, random) for _ in range(300)])
    listed = sum(item["is_listed"] for item in shard.items)
    assert shard.files[0].records == len(shard.reviews) + listed + len(shard.rejects) > 400
