"""Each format, on invented records in the shape that its publisher describes."""

import csv
import io
from datetime import datetime
from random import Random

import pytest

from benchmarks import standardize_formats
from reviews_dag.standardize import messages
from reviews_dag.standardize.recognition import all_formats
from reviews_dag.standardize.tally import Tally


def picked(row, expected):
    return {name: row[name] for name in expected}


def as_csv(*records):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


TA_LINK = "https://www.tripadvisor.com/Hotel_Review-g12-d345-Reviews-Sea_Inn-Dover_Kent.html"
YELP = {"review_id": "r", "user_id": "u", "business_id": "b", "stars": 4, "text": "Good"}
OFFERING_REVIEW = {
    "ratings": {"overall": 4.0, "sleep_quality": 3.0},
    "title": "“Fine”",
    "text": "Good",
    "author": {"username": "Wilma", "id": "u"},
    "offering_id": 345,
    "date": "March 2, 2014",
    "id": 7,
}
LARA_REVIEW = {
    "Ratings": {"Overall": "4.0", "Sleep Quality": "3", "Rooms": "-1"},
    "Title": "“Fine”",
    "Author": "Wilma",
    "ReviewID": "UR7",
    "Content": "Good",
    "Date": "March 2, 2014",
}
SLEEP = [{"aspect": "sleep_quality", "rating": 3}]

REVIEWS = {
    "yelp": ([YELP | {"date": "2014-03-02", "votes": {"cool": 1}}], {"item_id": "b"}),
    "yelp 2014, without review ids": (
        [
            {"type": "review", "business_id": "b", "user_id": "u", "stars": 4, "text": "Good"}
            | {"date": "2014-03-02", "votes": {"funny": 0, "useful": 1, "cool": 0}}
        ],
        {"item_id": "b", "user_id": "u"},
    ),
    "yelp csv": (as_csv(YELP | {"date": "2014-03-02 00:00:00"}), {"review_id": "r"}),
    "yelp fusion": (
        {
            "reviews": [
                {
                    "id": "r",
                    "rating": 4,
                    "user": {"id": "u", "name": "Wilma"},
                    "text": "Good",
                    "time_created": "2014-03-01 16:00:00",
                    "url": "https://www.yelp.com/biz/caf%C3%A9-dover?hrid=r",
                }
            ],
            "total": 1,
            "possible_languages": ["en"],
        },
        {"item_id": "café-dover", "user_id": "u"},
    ),
    "yelp pages": (
        {
            "Reviews": [
                {"Author": "Wilma", "ReviewID": "r", "Overall": "4.0", "Content": "Good"}
                | {"Date": "2014-03-02", "Author_Location": "Dover"}
            ],
            "RestaurantInfo": {"RestaurantID": "b", "Name": "Inn"},
        },
        {"item_id": "b"},
    ),
    "amazon 2014": (
        [
            {"reviewerID": "A1", "asin": "0001", "reviewerName": "Wilma", "reviewText": "Good"}
            | {"overall": 4.0, "summary": "Fine", "reviewTime": "03 2, 2014"}
        ],
        {"item_id": "0001", "user_id": "A1", "title": "Fine"},
    ),
    "amazon 2023": (
        [
            {"rating": 4.0, "title": "Fine", "text": "[[VIDEOID:ab12]] Good", "asin": "B1"}
            | {"parent_asin": "B0", "user_id": "A1", "timestamp": 1393718400000}
        ],
        {"item_id": "B0"},
    ),
    "amazon us": (
        "customer_id\treview_id\tproduct_id\tproduct_parent\tproduct_title\tstar_rating\t"
        "review_headline\treview_body\treview_date\n"
        '1\tR1\tB1\t9\tA 5" nail\t4\t"Fine"\tGood\t2014-03-02\n',
        {"item_id": "B1", "title": '"Fine"'},
    ),
    "amazon 2014 ratings": (
        "A2IBPI20UZ,0123456789,4.0,1393718400\n",
        {"user_id": "A2IBPI20UZ", "item_id": "0123456789", "text": None},
    ),
    "amazon 2018 ratings": (
        "B000000001,A2IBPI20UZ,4.0,1393718400\n",
        {"user_id": "A2IBPI20UZ", "item_id": "B000000001", "text": None},
    ),
    "amazon 2023 ratings": (
        "user_id,parent_asin,rating,timestamp,history\nAE7,B0,4.0,1393718400000,B1 B2\n",
        {"user_id": "AE7", "item_id": "B0", "text": None},
    ),
    "lara text": (
        "<Author>Wilma\r\n<Content>Good showReview(12, 'full'); \r\n<Date>Mar 2, 2014\r\n"
        "<Rating>4\t-1\t2\t-1\t-1\t5\t-1\t-1\t\r\n\r\n",
        {
            "item_id": "345",
            "aspect_ratings": [
                {"aspect": "rooms", "rating": 2},
                {"aspect": "check_in", "rating": 5},
            ],
        },
    ),
    "lara text with a tag for each aspect": (
        f"<Overall Rating>4.5\n<Avg. Price>$99\n<URL>{TA_LINK}\n\n<Author>Wilma\n<Content>Good\n"
        '<img src="x.gif" alt="Photo"/>\n<Date>Mar 2, 2014\n<No. Reader>-1\n<No. Helpful>-1\n'
        "<Overall>4\n<Value>-1\n<Check in / front desk>5\n",
        {"item_id": "345", "aspect_ratings": [{"aspect": "check_in", "rating": 5}]},
    ),
    "lara json": (
        {"Reviews": [LARA_REVIEW], "HotelInfo": {"HotelID": "9"}},
        {"item_id": "9", "title": "Fine", "aspect_ratings": SLEEP},
    ),
    "offering": ([OFFERING_REVIEW], {"item_id": "345", "user_id": "u", "aspect_ratings": SLEEP}),
    "offering marked as new": (
        [OFFERING_REVIEW | {"date": "March 2, 2014\nNEW"}],
        {"title": "Fine"},
    ),
    "offering csv": (as_csv(OFFERING_REVIEW), {"review_id": "7", "aspect_ratings": SLEEP}),
    "hotelrec": (
        [
            {"hotel_url": TA_LINK, "author": "Wilma", "date": "2014-03-02T00:00:00", "rating": 4.0}
            | {"title": "Fine", "text": "Good", "property_dict": {"sleep quality": 3.0}}
        ],
        {"item_id": "345", "aspect_ratings": SLEEP},
    ),
    "apify csv": (
        as_csv(
            {"id": "7", "rating": "4", "publishedDate": "2014-03-02", "text": "Good"}
            | {"user/userId": "u", "user/name": "Wilma", "placeInfo/id": "345"}
        ),
        {"item_id": "345", "user_id": "u", "review_id": "7"},
    ),
    "content api": (
        {
            "data": [
                {"id": 7, "location_id": "345", "published_date": "2014-03-01T19:00:00-05:00"}
                | {"rating": 4, "text": "Good", "user": {"username": "Wilma"}}
                | {
                    "subratings": {
                        "0": {"name": "RATE_SLEEP", "value": 3, "localized_name": "Ruhe"}
                    }
                }
                | {"owner_response": {"id": 8, "text": "Thanks", "published_date": "2015-01-01"}}
            ],
            "paging": {},
        },
        {"item_id": "345", "aspect_ratings": SLEEP},
    ),
    "six cities": (
        as_csv(
            {"restaurant_name": "Sea_Inn", "rating_review": 4, "review_full": "Good"}
            | {"date": "March 2, 2014", "url_restaurant": TA_LINK, "author_id": "UID_0"}
        ),
        {"item_id": "345", "user_id": "UID_0"},
    ),
    "datafiniti": (
        as_csv(
            {"id": "b", "name": "Inn", "reviews.date": "2014-03-02T00:00:00.000Z"}
            | {"reviews.rating": 4, "reviews.text": "Good", "reviews.username": "Wilma"}
        ),
        {"item_id": "b"},
    ),
    "review and rating only": (
        "Review,Rating\nGood,4\n",
        {"item_id": "hotel_345", "reviewed_at": None},
    ),
    "movielens": ("userId,movieId,rating,timestamp\n1,2,4.0,1393718400\n", {"text": None}),
    "movielens 1m": ("1::2::4::1393718400\n", {"user_id": "1", "item_id": "2", "text": None}),
    "movielens 100k": ("1\t2\t4\t1393718400\n", {"user_id": "1", "item_id": "2", "text": None}),
    "own": (
        "Id;ProductId;UserId;ProfileName;Score;Time;Summary;Text\n7;b;u;Wilma;4;1393718400;Fine;Good\n",
        {"review_id": "7", "item_id": "b", "user_id": "u", "title": "Fine"},
    ),
    "own nested user": (
        [
            {
                "sku": 12,
                "user": {"id": 3, "name": "Wilma"},
                "stars": 4,
                "body": "Good",
                "date": 20140302,
            }
        ],
        {"item_id": "12", "user_id": "3"},
    ),
    "own reviews inside items": (
        [
            {
                "id": "b",
                "name": "Inn",
                "reviews": [{"author": "Wilma", "rating": 4, "text": "Good", "date": "2 Mar 2014"}],
            }
        ],
        {"item_id": "b"},
    ),
    "own by item name": (
        "Hotel Name,Reviewer,Rating,Review,Date\nSea Inn,Wilma,4 stars,Good,2014/03/02\n",
        {"item_id": "Sea Inn"},
    ),
    "pandas to_json": (
        {
            "item_id": {"0": "b"},
            "rating": {"0": 4},
            "text": {"0": "Good"},
            "date": {"0": 1393718400000},
        },
        {"item_id": "b"},
    ),
}


@pytest.mark.parametrize(("content", "expected"), REVIEWS.values(), ids=REVIEWS)
def test_reviews_are_read_and_names_are_not_kept(read, content, expected):
    shard = read(content, name="hotel_345.txt")
    expected = {"rating": 4, "text": "Good", "reviewed_at": datetime(2014, 3, 2)} | expected
    assert [picked(review, expected) for review in shard.reviews] == [expected]
    assert not shard.rejects
    assert "Wilma" not in repr(shard)


BUSINESS = {"business_id": "b", "name": "Inn", "stars": 4.5, "review_count": 3}
PARKING = {"WiFi": ["free"], "Parking.lot": ["true"], "hours.Monday": ["08:00-17:30"]}
HOURS = {"Monday": {"open": "08:00", "close": "17:30"}}
HOTEL_KIND = {"name": "hotel", "localized_name": "Hotel"}
ITEMS = {
    "yelp 2013": (
        [
            BUSINESS
            | {"full_address": "1 Elm St\nSte 2\nDover, MA 02030", "open": False, "hours": HOURS}
            | {"categories": ["Bars"], "attributes": {"WiFi": "free", "Parking": {"lot": True}}}
        ],
        {"address": "1 Elm St, Ste 2", "postal_code": "02030", "is_closed": True},
        PARKING | {"category": ["Bars"]},
    ),
    "yelp 2017": (
        [
            BUSINESS
            | {"categories": None, "hours": ["Monday 8:0-17:30"]}
            | {"attributes": ["WiFi: free", "Parking: {'lot': True}"]}
        ],
        {"item_id": "b"},
        PARKING,
    ),
    "yelp 2022": (
        [
            BUSINESS
            | {"categories": "Bars, Tea & Cake", "hours": {"Monday": "8:0-17:30"}, "is_open": 1}
            | {
                "attributes": {
                    "WiFi": "u'free'",
                    "Parking": "{'lot': True, 'valet': None}",
                    "TV": "None",
                }
            }
        ],
        {"is_closed": False},
        PARKING | {"category": ["Bars", "Tea & Cake"]},
    ),
    "yelp dotted csv": (
        as_csv(
            BUSINESS
            | {"categories": "", "attributes.WiFi": "'free'", "attributes.Parking": "{lot: True}"}
            | {"hours.Monday.open": "08:00", "hours.Monday.close": "17:30", "postal_code": "02030"}
        ),
        {"postal_code": "02030"},
        PARKING,
    ),
    "yelp fusion": (
        {
            "businesses": [
                {"id": "b", "alias": "inn", "name": "Inn", "rating": 4, "phone": "+15550100"}
                | {"categories": [{"alias": "bars", "title": "Bars"}], "price": "$$"}
                | {"coordinates": {"latitude": 1.5, "longitude": -2}, "transactions": []}
                | {"location": {"address1": "1 Elm St", "address2": None, "zip_code": "02030"}}
            ],
            "total": 1,
        },
        {"address": "1 Elm St", "longitude": -2, "phone": "+15550100", "alias": "inn"},
        {"category": ["Bars"], "price": ["$$"], "transactions": ["none"]},
    ),
    "yelp fusion without aliases": (
        {
            "total": 1,
            "businesses": [
                {"id": "inn-dover", "name": "Inn", "rating": 4, "review_count": 3}
                | {"categories": [{"alias": "bars", "title": "Bars"}]}
                | {"location": {"address1": "1 Elm St"}}
            ],
            "region": {"center": {"latitude": 1.5, "longitude": -2}},
        },
        {"item_id": "inn-dover", "address": "1 Elm St"},
        {"category": ["Bars"]},
    ),
    "yelp hours on kaggle": (
        "business_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday\n"
        "b,8:0-17:30,None,None,None,None,None,None\n",
        {"item_id": "b", "name": None},
        {"hours.Monday": ["08:00-17:30"]},
    ),
    "yelp attributes on kaggle": (
        "business_id,BusinessAcceptsCreditCards,BusinessParking_garage,WiFi\nb,Na,True,free\n",
        {"item_id": "b", "name": None},
        {"BusinessParking.garage": ["true"], "WiFi": ["free"]},
    ),
    "yelp pages": (
        {
            "Reviews": [],
            "RestaurantInfo": {
                "RestaurantID": "b",
                "Name": "Inn",
                "Address": "9 Elm Blvd SLas Vegas, NV 89109",
            },
        },
        {"address": "9 Elm Blvd S", "city": "Las Vegas", "region": "NV", "postal_code": "89109"},
        {},
    ),
    "amazon 2014": (
        "{'asin': '0001', 'title': \"Mum's \\\"True\\\" None &amp; Caf\\xe9\", 'price': 3.5, "
        "'salesRank': {'Toys': 5}, 'categories': [['Toys', 'Nuts, Bolts']]}\n",
        {"item_id": "0001", "name": 'Mum\'s "True" None & Café'},
        {"category": ["Toys", "Nuts, Bolts"], "price": ["3.5"]},
    ),
    "amazon 2018": (
        [
            {"asin": "B1", "title": "Inn", "main_cat": "Toys", "category": ["Toys", "</span>"]}
            | {"price": "$1,200.00", "details": {"\n RAM: ": "8 GB", "ASIN:": "B1"}, "rank": "5"}
        ],
        {"item_id": "B1"},
        {"category": ["Toys"], "price": ["1200"], "RAM": ["8 GB"]},
    ),
    "amazon 2023": (
        [
            {"parent_asin": "B0", "title": "Inn", "main_category": "Toys", "store": "Acme"}
            | {"average_rating": 4.5, "description": ["One.", "Two."], "price": None}
            | {"details": {"Best Sellers Rank": {"Toys": 5}}}
        ],
        {"item_id": "B0"},
        {"category": ["Toys"], "brand": ["Acme"], "description": ["One. Two."]},
    ),
    "offering": (
        [
            {
                "id": 345,
                "name": "Inn",
                "region_id": 1,
                "hotel_class": 4.0,
                "address": {"street-address": "1 Elm St", "postal-code": "02030"},
            }
        ],
        {"item_id": "345", "address": "1 Elm St", "postal_code": "02030"},
        {"category": ["Hotels"], "hotel_class": ["4"]},
    ),
    "offering of a restaurant": (
        [
            {"id": 345, "name": "Inn", "region_id": 1, "type": "restaurant", "phone": "5550100"}
            | {
                "details": [
                    "Price range: $8 - $12",
                    "Cuisines: Thai, Tea",
                    "Good for: Kids, Groups",
                ]
            }
        ],
        {"phone": "5550100"},
        {"category": ["Restaurants", "Thai", "Tea"], "Price range": ["$8 - $12"]}
        | {"Good for": ["Kids", "Groups"]},
    ),
    "content api": (
        {"location_id": "345", "name": "Inn", "rating": "4.5", "amenities": ["Pool", "Gym"]}
        | {"address_obj": {"street1": "1 Elm St", "street2": "Pier 2"}}
        | {"category": HOTEL_KIND, "subcategory": [HOTEL_KIND]}
        | {"subratings": {"0": {"name": "rate_room", "localized_name": "Rooms", "value": "4.5"}}},
        {"item_id": "345", "address": "1 Elm St, Pier 2"},
        {"category": ["Hotels"], "amenities": ["Pool", "Gym"]},
    ),
    "kaggle us": (
        as_csv(
            {
                "Name": "Inn",
                "Location": "SeaView, MA 02030-1",
                "Type": " Thai, Bar",
                "Reviews": "4 of 5 bubbles",
                "Trip_advisor Url": TA_LINK,
            }
        ).replace("-1", "-1234", 1),
        {"item_id": "345", "city": "SeaView", "postal_code": "02030-1234"},
        {"category": ["Restaurants", "Thai", "Bar"]},
    ),
    "kaggle 31 cities": (
        ",Name,City,Cuisine Style,Ranking,Rating,Price Range,Reviews,URL_TA,ID_TA\n"
        "0,Inn,Dover,\"['Thai', 'Bar']\",1,4.5,$,\"[[], []]\",/Restaurant_Review-g1-d345,d345\n",
        {"item_id": "345", "city": "Dover"},
        {"category": ["Restaurants", "Thai", "Bar"], "price": ["$"]},
    ),
    "kaggle europe": (
        as_csv(
            {
                "restaurant_link": "g12-d345",
                "restaurant_name": "Inn",
                "cuisines": "Thai",
                "meals": "Lunch, Dinner",
                "avg_rating": 4,
            }
        ),
        {"item_id": "345"},
        {"category": ["Restaurants", "Thai"], "meals": ["Lunch", "Dinner"]},
    ),
    "movielens": (
        "movieId,title,genres\n1,Inn (1995),Drama|War\n",
        {"name": "Inn (1995)"},
        {"category": ["Drama", "War"], "year": ["1995"]},
    ),
    "movielens 1m": (
        "1::Inn: Two (1995)::Drama\n",
        {"name": "Inn: Two (1995)"},
        {"category": ["Drama"], "year": ["1995"]},
    ),
    "movielens 100k": (
        "1|Inn (1995)|01-Jan-1995||http://example.com/Inn|1|1" + "|0" * 17 + "\n",
        {"name": "Inn (1995)"},
        {"category": ["Action"], "year": ["1995"]},
    ),
    "own": (
        "ID,Title,Addr,ZIP,Lat,Lng,Avg Rating,No of Reviews,Cast,Has Pool\n"
        '007,Inn,1 Elm St,2030.0,"1,5",2.5°W,4.2,9,Al|Bo,TRUE\n',
        {"item_id": "007", "postal_code": "2030", "latitude": 1.5, "longitude": -2.5},
        {"cast": ["Al", "Bo"], "has_pool": ["true"]},
    ),
    "own books": (
        "isbn,title,author,rating\n01,Inn,Al,4.1\n",
        {"item_id": "01"},
        {"author": ["Al"]},
    ),
}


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
