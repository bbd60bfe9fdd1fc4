"""HotelRec, by Antognini and Faltings: one review a line, with its hotel as a link."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning.tripadvisor import place_from_link
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Review, Source


def read_review(record: Record, _: Source) -> Iterator[Review]:
    hotel = place_from_link(record.text("hotel_url"))
    yield Review(
        hotel.item_id,
        record.text("rating"),
        user_name=record.text("author"),
        reviewed_at=record.text("date"),
        title=record.text("title"),
        text=record.text("text"),
        aspect_ratings=record.group("property_dict"),
        item=hotel,
    )


FORMATS = [
    Format(
        "TripAdvisor HotelRec",
        "tripadvisor",
        has="hotel_url author rating text",
        read=read_review,
        domain="hotels",
    )
]
