"""Replies of TripAdvisor's Content API: location searches, details and reviews."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning.tripadvisor import category_of, place_category
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source, set_aside

_ATTRIBUTES = ("price_level", "amenities", "features", "styles", "brand", "description", "website")


def read_location(record: Record, _: Source) -> Iterator[Item]:
    address = Record(record.group("address_obj"))
    main_kind = record.text("category.key", "category.name")
    kinds = [*record.records("subcategory"), *record.records("cuisine")]
    yield Item(
        record.text("location_id"),
        record.text("name"),
        address=", ".join(filter(None, [address.text("street1"), address.text("street2")])),
        postal_code=address.text("postalcode"),
        phone=record.text("phone"),
        latitude=record.text("latitude"),
        longitude=record.text("longitude"),
        city=address.text("city"),
        region=address.text("state"),
        category=[
            place_category(record.text("web_url")) or category_of(main_kind) or main_kind,
            *(kind.text("localized_name", "name") for kind in kinds if kind["name"] != main_kind),
        ],
        attributes={"country": address["country"], **{name: record[name] for name in _ATTRIBUTES}},
    )


def read_review(record: Record, _: Source) -> Iterator[Review]:
    numbered = [Record(rating) for rating in record.group("subratings").values()]
    yield Review(
        record.text("location_id"),
        record.text("rating"),
        review_id=record.text("id"),
        user_id=record.text("user.user_id"),
        user_name=record.text("user.username"),
        reviewed_at=record.text("published_date"),
        title=record.text("title"),
        text=record.text("text"),
        # The localized name follows the language of the request.
        aspect_ratings={
            rating.text("name", "localized_name") or "": rating["value"]
            for rating in numbered or record.records("subratings")
        },
    )


FORMATS = [
    Format(
        "TripAdvisor API locations", "tripadvisor", "location_id address_obj", read=read_location
    ),
    Format(
        "TripAdvisor API reviews",
        "tripadvisor",
        has="location_id published_date rating",
        read=read_review,
    ),
    set_aside("TripAdvisor API photos", "tripadvisor", "id is_blessed images"),
]
