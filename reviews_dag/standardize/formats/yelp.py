"""The Yelp Open Dataset, from 2013 on, as JSON lines or converted to a table."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from reviews_dag.standardize.cleaning.addresses import split_address
from reviews_dag.standardize.cleaning.attributes import listed_pairs
from reviews_dag.standardize.cleaning.values import as_flag
from reviews_dag.standardize.fields import Fields, MalformedError, Record, key
from reviews_dag.standardize.model import Format, Item, Rank, Source, set_aside

_CHECK_IN_FIELDS = ("businessid", "date", "time", "checkin", "weekday", "hour", "type", "unnamed")
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_CLOCK = re.compile(r"(\d{1,2}):(\d{1,2})")


def read_business(record: Record, _: Source) -> Iterator[Item]:
    if (name := record.text("name")) is None and record["user_id"]:
        raise MalformedError("a review among businesses")
    place = split_address(record.text("full_address"))
    is_open = as_flag(record.text("is_open", "open"))
    yield Item(
        record.text("business_id"),
        name,
        address=record.text("address") or place.street,
        postal_code=record.text("postal_code") or place.postal_code,
        latitude=record.text("latitude"),
        longitude=record.text("longitude"),
        city=record.text("city"),
        region=record.text("state"),
        is_closed=None if is_open is None else not is_open,
        category=record["categories"],
        attributes={
            **(record.group("attributes") or listed_pairs(record["attributes"])),
            **_hours(record.group("hours") or listed_pairs(record["hours"], " ")),
            "neighborhood": record["neighborhood"] or record["neighborhoods"],
        },
    )


def read_hours(record: Record, _: Source) -> Iterator[Item]:
    days = {day: span for day in _DAYS.split() if (span := record.text(day))}
    yield Item(record.text("business_id"), attributes=_hours(days))


def read_attributes(record: Record, _: Source) -> Iterator[Item]:
    attributes = {
        name.replace("_", "."): value
        for name, value in record.values.items()
        if str(value).strip() != "Na" and not key(name).startswith(("businessid", "unnamed"))
    }
    yield Item(record.text("business_id"), attributes=attributes)


def _hours(days: dict[str, Any]) -> dict[str, str]:
    spans = {}
    for day, span in days.items():
        if type(span) is not str or "." in day:
            day, week = day.partition(".")[0], Record(days)
            opens, closes = week.text(f"{day}.open"), week.text(f"{day}.close")
            span = f"{opens}-{closes}" if opens and closes else ""
        spans[f"hours.{day}"] = _padded(span)
    return spans


@lru_cache(maxsize=2**12)
def _padded(span: str) -> str:
    return _CLOCK.sub(lambda clock: f"{clock[1]:0>2}:{clock[2]:0>2}", span)


def _has_only_times(fields: Fields, _: Source) -> bool:
    return all(name.startswith(_CHECK_IN_FIELDS) for name in fields)


_NOT_A_BUSINESS = "review_id user_id text"

FORMATS = [
    Format(
        "Yelp reviews",
        "yelp",
        has="business_id user_id stars date text",
        columns={
            "review_id": "review_id",
            "user_id": "user_id",
            "item_id": "business_id",
            "rating": "stars",
            "reviewed_at": "date",
            "title": "title",
            "text": "text",
        },
    ),
    Format(
        "Yelp businesses",
        "yelp",
        has="business_id name categories stars review_count",
        lacks=_NOT_A_BUSINESS,
        read=read_business,
    ),
    Format(
        "Yelp businesses",
        "yelp",
        has="business_id name attributes",
        lacks=_NOT_A_BUSINESS,
        read=read_business,
    ),
    # Kaggle's CSV edition keeps hours and attributes in files of their own.
    Format("Yelp hours", "yelp", f"business_id {_DAYS}", "name", read=read_hours),
    Format(
        "Yelp attributes",
        "yelp",
        has="business_id BusinessAcceptsCreditCards BusinessParking_garage",
        lacks=f"name {_NOT_A_BUSINESS}",
        read=read_attributes,
    ),
    set_aside("Yelp tips", "yelp", "business_id user_id text date", lacks="review_id stars"),
    set_aside("Yelp users", "yelp", "user_id review_count", lacks="business_id"),
    set_aside("Yelp photos", "yelp", "photo_id business_id"),
    Format("Yelp check-ins", "yelp", "business_id", rank=Rank.SET_ASIDE, accepts=_has_only_times),
]
