"""The LARA hotel reviews of Wang, Lu and Zhai: tagged text, and one JSON document a hotel."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reviews_dag.standardize.cleaning.tripadvisor import bare_title, place_from_link, place_id
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source
from reviews_dag.standardize.syntax.tagged import TAGGED_MARK

_ASPECTS = (
    "Value",
    "Rooms",
    "Location",
    "Cleanliness",
    "Check in / front desk",
    "Service",
    "Business service",
)
_ID_IN_FILE_NAME = re.compile(r"hotel_(\d+)")
_ADDRESS_PART = re.compile(r'property="v:([a-z-]+)"[^<>]*>([^<]*)')


def read_tagged_review(record: Record, source: Source) -> Iterator[Review]:
    if (ratings := record.text("Rating")) is None:
        overall, aspects = record.text("Overall"), {name: record[name] for name in _ASPECTS}
    else:
        overall, *others = ratings.split()
        aspects = dict(zip(_ASPECTS, others, strict=False))
    hotel = _hotel(source, record.text("URL"), record.text("Avg. Price"))
    yield Review(
        hotel.item_id,
        overall,
        user_name=record.text("Author"),
        reviewed_at=record.text("Date"),
        text=record.text("Content"),
        aspect_ratings=aspects,
        item=hotel,
    )


@lru_cache(maxsize=1)
def _hotel(source: Source, url: str | None, price: str | None) -> Item:
    linked, named = place_from_link(url), _ID_IN_FILE_NAME.match(source.stem)
    item_id = named[1] if named else place_id(url) or source.stem
    return Item(
        item_id, linked.name, category="Hotels", attributes={**linked.attributes, "price": price}
    )


def read_hotel(record: Record, source: Source) -> Iterator[Review | Item]:
    info = Record(record["HotelInfo"])
    item_id = info.text("HotelID") or place_id(info.text("HotelURL")) or source.stem
    address = dict(_ADDRESS_PART.findall(info.text("Address") or ""))
    yield Item(
        item_id,
        info.text("Name") or place_from_link(info.text("HotelURL")).name,
        address=address.get("street-address") if address else info.text("Address"),
        postal_code=address.get("postal-code"),
        city=address.get("locality"),
        region=address.get("region"),
        category="Hotels",
        attributes={"price": (info.text("Price") or "").rstrip("*")},
    )
    for review in record.records("Reviews"):
        yield _review_of(item_id, review)


def read_loose_review(record: Record, source: Source) -> Iterator[Review]:
    """What is left of a document cut off before its hotel; the file is named by the hotel's id."""
    yield _review_of(record.text("HotelID") or source.stem, record)


def _review_of(item_id: str, review: Record) -> Review:
    return Review(
        item_id,
        review.text("Ratings.Overall"),
        review_id=review.text("ReviewID"),
        user_name=review.text("Author"),
        reviewed_at=review.text("Date"),
        title=bare_title(review.text("Title")),
        text=review.text("Content"),
        aspect_ratings=review.group("Ratings"),
    )


FORMATS = [
    Format(name, "tripadvisor", has, read=read, no_rating=(0, -1), domain="hotels")
    for name, has, read in (
        ("TripAdvisor LARA text", f"{TAGGED_MARK} Author", read_tagged_review),
        ("TripAdvisor LARA JSON", "Reviews HotelInfo", read_hotel),
        ("TripAdvisor LARA JSON", "Ratings.Overall ReviewID Author Content", read_loose_review),
    )
]
