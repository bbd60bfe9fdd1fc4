"""An invented review in each layout, with what it must be read as."""

import csv
import io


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
