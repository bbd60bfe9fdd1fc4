"""Crawled Yelp pages, one document a restaurant, as in Hongning Wang's course data."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning.addresses import split_address
from reviews_dag.standardize.cleaning.users import is_placeholder
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source


def read_restaurant(record: Record, _: Source) -> Iterator[Review | Item]:
    info = Record(record["RestaurantInfo"])
    place = split_address(info.text("Address"))
    item_id = info.text("RestaurantID")
    yield Item(
        item_id,
        info.text("Name"),
        address=place.street,
        postal_code=place.postal_code,
        latitude=info.text("Latitude"),
        longitude=info.text("Longitude"),
        city=place.city,
        region=place.region,
        attributes={"price": info["Price"]},
    )
    for review in record.records("Reviews"):
        yield _review_of(item_id, review)


def read_loose_review(record: Record, source: Source) -> Iterator[Review]:
    """What is left of a document cut off before its restaurant, after whose id it is named."""
    yield _review_of(source.stem, record)


def _review_of(item_id: str | None, review: Record) -> Review:
    # Yelp shows only "Anna K.", so the home town is needed to tell users apart.
    author, town = review.text("Author") or "", review.text("Author_Location") or ""
    return Review(
        item_id,
        review.text("Overall"),
        review_id=review.text("ReviewID"),
        user_name=None if is_placeholder(author) else f"{author}\n{town}",
        reviewed_at=review.text("Date"),
        text=review.text("Content"),
    )


FORMATS = [
    Format("Yelp restaurant pages", "yelp", has, lacks, read=read, domain="restaurants")
    for has, lacks, read in (
        ("Reviews RestaurantInfo", "", read_restaurant),
        ("ReviewID Author Author_Location Overall Content", "RestaurantID", read_loose_review),
    )
]
