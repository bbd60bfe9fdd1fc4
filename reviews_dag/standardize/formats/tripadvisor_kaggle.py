"""TripAdvisor tables on Kaggle. The one with only Review and Rating is read as anyone's table."""

from collections.abc import Iterator

from reviews_dag.standardize.cleaning.addresses import split_address
from reviews_dag.standardize.cleaning.attributes import split_list
from reviews_dag.standardize.cleaning.tripadvisor import place_id
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.model import Format, Item, Review, Source

_LISTS = ("meals", "special_diets", "features")
_SINGLE = ("country", "vegetarian_friendly", "vegan_options", "gluten_free")


def read_restaurant(record: Record, _: Source) -> Iterator[Item]:
    """Three listings, of US restaurants, of 31 European cities and of all Europe."""
    link = record.text("Trip_advisor Url", "URL_TA", "restaurant_link")
    location = record.text("Location") or ""
    town = split_address(location)
    yield Item(
        place_id(f"-{link}") or link,
        record.text("restaurant_name", "Name"),
        address=record.text("Street Address", "address"),
        postal_code=town.postal_code,
        phone=record.text("Contact Number"),
        latitude=record.text("latitude"),
        longitude=record.text("longitude"),
        city=record.text("City") or location.partition(",")[0],
        region=record.text("region") or town.region,
        category=["Restaurants", split_list(record.text("Type", "Cuisine Style", "cuisines"))],
        attributes={
            "price": record.text("price_level", "Price Range"),
            **{name: split_list(record.text(name)) for name in _LISTS},
            **{name: record[name] for name in _SINGLE},
        },
    )


def read_city_review(record: Record, _: Source) -> Iterator[Review]:
    """The restaurant reviews of six cities, collected by López-Riobóo Botana and others."""
    name = (record.text("restaurant_name") or "").replace("_", " ")
    item_id = place_id(record.text("url_restaurant")) or name
    city = (record.text("city") or "").replace("_", " ")
    yield Review(
        item_id,
        record.text("rating_review"),
        review_id=record.text("review_id"),
        user_id=record.text("author_id"),
        reviewed_at=record.text("date"),
        title=record.text("title_review"),
        text=record.text("review_full", "review_preview"),
        item=Item(item_id, name, city=city, category="Restaurants"),
    )


FORMATS = [
    Format(f"TripAdvisor restaurant {kind}", "tripadvisor", has, read=read, domain="restaurants")
    for kind, has, read in (
        ("list", "Name Trip_advisor_Url", read_restaurant),
        ("list", "Name URL_TA", read_restaurant),
        ("list", "restaurant_name restaurant_link cuisines", read_restaurant),
        ("reviews", "restaurant_name rating_review url_restaurant", read_city_review),
    )
]
