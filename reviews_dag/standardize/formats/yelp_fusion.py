"""Replies of Yelp's Fusion API: business searches and details, and review excerpts."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from reviews_dag.standardize.cleaning.values import as_flag
from reviews_dag.standardize.fields import Record
from reviews_dag.standardize.literals import unpacked
from reviews_dag.standardize.model import Format, Item, Review, Source

_ALIAS_IN_URL = re.compile(r"/biz/([^/?#]+)")
_WITHOUT_ZONE = re.compile(r".*\d[ T]\d\d?:\d\d(:\d\d)?")


def read_business(record: Record, _: Source) -> Iterator[Item]:
    lines = [record.text(f"location.address{number}") for number in (1, 2, 3)]
    transactions = unpacked(record["transactions"])
    yield Item(
        record.text("id"),
        record.text("name"),
        address=", ".join(filter(None, lines)),
        postal_code=record.text("location.zip_code"),
        phone=record.text("phone", "display_phone"),
        latitude=record.text("coordinates.latitude"),
        longitude=record.text("coordinates.longitude"),
        city=record.text("location.city"),
        region=record.text("location.state"),
        is_closed=as_flag(record.text("is_closed")),
        alias=record.text("alias"),
        category=[category.text("title") for category in record.records("categories")],
        attributes={
            **record.group("attributes"),
            "price": record["price"],
            # An empty list says that there are none; left out, it would be imputed.
            "transactions": "none" if transactions == [] else transactions,
            "country": record["location.country"],
        },
    )


def read_review(record: Record, _: Source) -> Iterator[Review]:
    """A review names its business only in its link, by the business's alias."""
    alias = _ALIAS_IN_URL.search(record.text("url") or "")
    time = record.text("time_created")
    yield Review(
        record.text("business_id") or (unquote(alias[1]) if alias else None),
        record.text("rating"),
        review_id=record.text("id"),
        user_id=record.text("user.id"),
        user_name=record.text("user.name"),
        # Yelp documents its times as PST.
        reviewed_at=f"{time}-08:00" if time and _WITHOUT_ZONE.fullmatch(time) else time,
        text=record.text("text"),
    )


FORMATS = [
    *(
        Format("Yelp Fusion businesses", "yelp", has, read=read_business)
        # Early replies have no alias, which was then the id.
        for has in ("id alias name categories", "id name categories review_count location.address1")
    ),
    Format("Yelp Fusion reviews", "yelp", has="rating time_created url", read=read_review),
]
