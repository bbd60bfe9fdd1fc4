"""Datafiniti's hotel and product reviews on Kaggle: a review a row, beside its item's fields."""

from collections.abc import Iterator

from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source


def read_review(record: Record, _: Source) -> Iterator[Review]:
    name, address = record.text("name"), record.text("address")
    item = Item(
        record.text("id") or ", ".join(filter(None, [name, address])),
        name,
        address=address,
        postal_code=record.text("postalCode"),
        latitude=record.text("latitude"),
        longitude=record.text("longitude"),
        city=record.text("city"),
        region=record.text("province"),
        category=record["categories"],
        attributes={"brand": record["brand"]},
    )
    yield Review(
        item.item_id,
        record.text("reviews.rating"),
        user_name=record.text("reviews.username"),
        reviewed_at=record.text("reviews.date"),
        title=record.text("reviews.title"),
        text=record.text("reviews.text"),
        item=item,
    )


FORMATS = [
    Format(
        "Datafiniti reviews",
        "datafiniti",
        has="name reviews.rating reviews.text reviews.username",
        read=read_review,
    )
]
