"""The TripAdvisor sets of Li, Ott and Cardie: offering and review files, and their CSVs."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning.attributes import listed_pairs
from reviews_dag.standardize.cleaning.tripadvisor import bare_title, category_of
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source


def read_offering(record: Record, _: Source) -> Iterator[Item]:
    address = Record(record.group("address"))
    details = {name: text.split(", ") for name, text in listed_pairs(record["details"]).items()}
    yield Item(
        record.text("id"),
        record.text("name"),
        address=address.text("street-address"),
        postal_code=address.text("postal-code"),
        phone=record.text("phone"),
        city=address.text("locality"),
        region=address.text("region"),
        category=[category_of(record.text("type") or "hotel"), details.pop("Cuisines", None)],
        attributes={"hotel_class": record["hotel_class"], **details},
    )


def read_review(record: Record, _: Source) -> Iterator[Review]:
    ratings, author = Record(record.group("ratings")), Record(record.group("author"))
    yield Review(
        record.text("offering_id"),
        ratings.text("overall"),
        review_id=record.text("id"),
        user_id=author.text("id"),
        user_name=author.text("username"),
        reviewed_at=(record.text("date") or "").removesuffix("\nNEW"),
        title=bare_title(record.text("title")),
        text=record.text("text"),
        aspect_ratings=ratings.values,
    )


FORMATS = [
    Format("TripAdvisor offerings", "tripadvisor", "id name region_id", read=read_offering),
    Format(
        "TripAdvisor offering reviews",
        "tripadvisor",
        "offering_id text",
        "rating",
        read=read_review,
    ),
]
