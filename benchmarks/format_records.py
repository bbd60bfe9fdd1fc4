"""A record of each dump format, made from a generated Yelp review."""

import zlib
from typing import Any

Row = dict[str, Any]
_ASPECTS = ("service", "cleanliness", "value", "location", "rooms")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CUISINES = ("Thai", "Pizza", "Bar", "Cafe", "Greek", "Sushi", "Grill")


def _number(text: str) -> int:
    return zlib.crc32(text.encode())


def _link(place: str) -> str:
    return f"https://www.tripadvisor.com/Hotel_Review-g1-d{_number(place)}-Reviews-Inn-Dover.html"


def _cuisines(row: Row) -> list[str]:
    return [name for n, name in enumerate(_CUISINES) if _number(row["review_id"]) >> n & 1]


def _place(row: Row) -> Row:
    return {"name": row["text"][:20], "latitude": len(row["text"]) / 100, "longitude": -75.1}


def _address(row: Row) -> Row:
    return {"street1": row["text"][20:40], "city": "Dover", "postalcode": "02030"}


def amazon_review(row: Row) -> Row:
    return {
        "rating": row["stars"],
        "title": row["text"][:30],
        "text": row["text"].replace(". ", ".<br />", 1),
        "parent_asin": row["business_id"],
        "user_id": row["user_id"],
        "timestamp": 1_600_000_000_000 + len(row["text"]) * 1001,
    }


def amazon_product(row: Row) -> Row:
    return {
        "asin": row["review_id"],
        "title": row["text"][:60],
        "description": row["text"],
        "price": len(row["text"]) / 10,
        "related": {"also_viewed": [row["business_id"]] * 10},
        "categories": [["Electronics", "Computers", row["business_id"][:2]]],
    }


def yelp_business(row: Row) -> Row:
    flags = {aspect: ord(row["review_id"][n]) % 2 == 0 for n, aspect in enumerate(_ASPECTS)}
    return {
        "business_id": row["review_id"],
        "name": row["text"][:20],
        "address": row["text"][20:40],
        "latitude": len(row["text"]) / 100,
        "longitude": -75.1,
        "attributes": {f"Flag{n}": str(n % 2 == 0) for n in range(12)}
        | {"WiFi": "u'free'", "Ambience": repr(flags), "Parking": repr(flags)},
        "categories": f"Restaurants, Bars, {row['business_id'][:2]}",
        "hours": dict.fromkeys(("Monday", "Tuesday", "Friday", "Saturday"), "8:0-22:0"),
    }


def offering_review(row: Row) -> Row:
    return {
        "ratings": dict.fromkeys(("overall", *_ASPECTS), row["stars"]),
        "text": row["text"],
        "author": {"username": row["user_id"], "id": row["user_id"]},
        "offering_id": row["business_id"],
        "date": row["date"][:10],
        "id": row["review_id"],
    }


def hotelrec_review(row: Row) -> Row:
    return {
        "hotel_url": f"Hotel_Review-g1-d{ord(row['business_id'][0])}-Reviews-Inn-Dover.html",
        "author": row["user_id"],
        "date": row["date"],
        "rating": row["stars"],
        "text": row["text"],
        "property_dict": dict.fromkeys(_ASPECTS, row["stars"]),
    }


def movie_rating(row: Row) -> Row:
    number = len(row["text"])
    return {"userId": number, "movieId": number * 7, "rating": 4, "timestamp": 10**9 + number}


def old_amazon_review(row: Row) -> Row:
    return amazon_rating(row) | {"reviewText": row["text"], "summary": row["text"][:30]}


def amazon_rating(row: Row) -> Row:
    return {
        "reviewerID": f"A{_number(row['user_id']):012}",
        "asin": f"{_number(row['business_id']):010}",
        "overall": row["stars"],
        "unixReviewTime": 10**9 + len(row["text"]) * 86_400,
    }


def amazon_us_review(row: Row) -> Row:
    return {
        "customer_id": row["user_id"],
        "review_id": row["review_id"],
        "product_id": row["business_id"],
        "product_parent": _number(row["business_id"]),
        "product_title": row["business_id"],
        "star_rating": row["stars"],
        "review_body": " ".join(row["text"].split()),
        "review_date": row["date"][:10],
    }


def fusion_review(row: Row) -> Row:
    return {
        "id": row["review_id"],
        "rating": row["stars"],
        "user": {"id": row["user_id"], "name": "Al B."},
        "text": row["text"][:160],
        "time_created": row["date"],
        "url": f"https://www.yelp.com/biz/{row['business_id']}?hrid={row['review_id']}",
    }


def fusion_business(row: Row) -> Row:
    return {
        "id": row["review_id"],
        "alias": row["review_id"].lower(),
        "name": row["text"][:20],
        "categories": [{"alias": name.lower(), "title": name} for name in _cuisines(row)],
        "coordinates": {"latitude": len(row["text"]) / 100, "longitude": -75.1},
        "location": {"address1": row["text"][20:40], "city": "Dover", "zip_code": "02030"},
        "transactions": ["pickup", "delivery"],
        "price": "$$",
    }


def yelp_hours(row: Row) -> Row:
    return {"business_id": row["review_id"]} | dict.fromkeys(_DAYS, f"{row['stars']:g}:0-22:0")


def yelp_attributes(row: Row) -> Row:
    known = {"BusinessAcceptsCreditCards": True, "BusinessParking_garage": row["stars"] > 3}
    return {"business_id": row["review_id"]} | known | {f"Flag{n}": "Na" for n in range(79)}


def tagged_review(row: Row) -> Row:
    ratings = "\t".join([f"{row['stars']:g}"] * 8)
    fields = {"Author": row["user_id"], "Content": row["text"], "Date": row["date"][:10]}
    return fields | {"Rating": ratings}


def _crawled(row: Row) -> Row:
    fields = {"Author": row["user_id"], "Content": row["text"], "Date": row["date"][:10]}
    return fields | {"ReviewID": row["review_id"]}


def crawled_review(row: Row) -> Row:
    return _crawled(row) | {"Author_Location": "Dover", "Overall": str(row["stars"])}


def crawled_lara_review(row: Row) -> Row:
    return _crawled(row) | {"Ratings": dict.fromkeys(("Overall", *_ASPECTS), str(row["stars"]))}


def offering(row: Row) -> Row:
    return {
        "id": row["review_id"],
        "name": row["text"][:20],
        "type": "hotel",
        "hotel_class": row["stars"],
        "region_id": 1,
        "address": {"street-address": row["text"][20:40], "locality": "Dover", "region": "MA"},
    }


def apify_review(row: Row) -> Row:
    return {
        "id": row["review_id"],
        "rating": row["stars"],
        "publishedDate": row["date"][:10],
        "text": row["text"],
        "user": {"userId": row["user_id"]},
        "subratings": [{"name": aspect, "value": row["stars"]} for aspect in _ASPECTS],
        "placeInfo": apify_place(row) | {"id": row["business_id"]},
    }


def apify_place(row: Row) -> Row:
    where = {"webUrl": _link(row["business_id"]), "addressObj": _address(row)}
    return {"id": row["review_id"], "cuisines": _cuisines(row)} | _place(row) | where


def api_review(row: Row) -> Row:
    return {
        "id": row["review_id"],
        "location_id": row["business_id"],
        "published_date": row["date"].replace(" ", "T") + "Z",
        "rating": row["stars"],
        "text": row["text"],
        "user": {"username": row["user_id"]},
        "subratings": {
            str(n): {"name": f"RATE_{aspect.upper()}", "value": row["stars"]}
            for n, aspect in enumerate(_ASPECTS)
        },
    }


def api_location(row: Row) -> Row:
    return _place(row) | {
        "location_id": row["review_id"],
        "web_url": _link(row["review_id"]),
        "address_obj": _address(row),
        "description": row["text"],
        "amenities": [f"Amenity {n}" for n in range(len(row["text"]) % 40)],
    }


def city_review(row: Row) -> Row:
    return {
        "restaurant_name": row["business_id"],
        "rating_review": row["stars"],
        "review_id": row["review_id"],
        "review_full": row["text"],
        "date": row["date"][:10],
        "url_restaurant": _link(row["business_id"]),
        "author_id": row["user_id"],
    }


def listed_restaurant(row: Row) -> Row:
    return {
        "restaurant_link": f"g1-d{_number(row['review_id'])}",
        "restaurant_name": row["text"][:20],
        "address": row["text"][20:40],
        "city": "Dover",
        "cuisines": ", ".join(_cuisines(row)),
        "meals": "Lunch, Dinner",
        "vegan_options": "N",
    }


def datafiniti_review(row: Row) -> Row:
    return _place(row) | {
        "id": row["business_id"],
        "categories": "Hotels,Lodging",
        "reviews.date": row["date"],
        "reviews.rating": row["stars"],
        "reviews.text": row["text"],
        "reviews.username": row["user_id"],
    }


def movie(row: Row) -> Row:
    title = f"{row['text'][:20]} ({row['date'][:4]})"
    return {"movieId": row["review_id"], "title": title, "genres": "|".join(_cuisines(row))}


def own_review(row: Row) -> Row:
    names = {"user_id": "customer", "business_id": "sku", "stars": "score", "text": "comment"}
    return {own: row[name] for name, own in names.items()} | {"date": row["date"]}


def own_item(row: Row) -> Row:
    details = {"street": row["text"][20:40], "cuisine": ", ".join(_cuisines(row)), "price": "$$"}
    return {"id": row["review_id"]} | _place(row) | details
