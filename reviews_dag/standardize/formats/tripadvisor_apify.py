"""Exports of Apify's TripAdvisor scrapers: reviews with their place, and places."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning import tripadvisor
from reviews_dag.standardize.cleaning.values import as_flag
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source

_ATTRIBUTES = (
    "priceLevel",
    "priceRange",
    "hotelClass",
    "numberOfRooms",
    "amenities",
    "features",
    "mealTypes",
    "dietaryRestrictions",
    "description",
    "website",
)


def read_review(record: Record, _: Source) -> Iterator[Review]:
    place, url = _place(Record(record.group("placeInfo"))), record.text("url")
    place.item_id = place.item_id or record.text("locationId") or tripadvisor.place_id(url)
    yield Review(
        place.item_id,
        record.text("rating"),
        review_id=record.text("id") or tripadvisor.review_id(url),
        user_id=record.text("user.userId"),
        user_name=record.text("user.username"),
        reviewed_at=record.text("publishedDate"),
        title=record.text("title"),
        text=record.text("text"),
        aspect_ratings={
            rating.text("name") or "": rating["value"] for rating in record.records("subratings")
        },
        item=place,
    )


def read_place(record: Record, source: Source) -> Iterator[Review | Item]:
    yield (place := _place(record))
    for nested in record.records("reviews"):
        for review in read_review(nested, source):
            review.item_id, review.item = place.item_id, None
            yield review


def _place(place: Record) -> Item:
    address, url = Record(place.group("addressObj")), place.text("webUrl")
    return Item(
        place.text("id"),
        place.text("name"),
        address=address.text("street1") if address.values else place.text("address"),
        postal_code=address.text("postalcode"),
        phone=place.text("phone"),
        latitude=place.text("latitude"),
        longitude=place.text("longitude"),
        city=address.text("city"),
        region=address.text("state"),
        is_closed=as_flag(place.text("isLongClosed")),
        category=[tripadvisor.place_category(url), place["subcategories"], place["cuisines"]],
        attributes={"country": address["country"], **{name: place[name] for name in _ATTRIBUTES}},
    )


FORMATS = [
    *(
        Format("TripAdvisor Apify reviews", "tripadvisor", has, read=read_review)
        for has in ("rating publishedDate placeInfo.id", "rating publishedDate placeInfo")
    ),
    Format("TripAdvisor Apify places", "tripadvisor", "id name webUrl latitude", read=read_place),
]
