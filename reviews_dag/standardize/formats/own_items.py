"""Anyone's own items. Every column without a role becomes an attribute."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from reviews_dag.standardize.fields import FieldPath, Fields, Record, as_text, fields_of, key
from reviews_dag.standardize.model import OWN_SCALE, Format, Item, Rank, Review, Source
from reviews_dag.standardize.options import Role
from reviews_dag.standardize.usual_names import (
    ITEM_NAMES,
    RATING_SUMMARY,
    holds_ids_or_names,
    lists_items,
    names_an_author,
    review_columns,
)

_ROW_NUMBERS = re.compile(r"unnamed1|unnamed0|index|indexlevel0")
Layout = tuple[dict[Role, FieldPath], dict[str, FieldPath]]


def is_item_table(fields: Fields, source: Source) -> bool:
    if source.items_only:
        return any(source.find(role, ITEM_NAMES[role], fields) for role in ("item_id", "name"))
    return lists_items(fields, source)


def read_item(record: Record, source: Source) -> Iterator[Item | Review]:
    """An item, and the reviews in its field "reviews" if it has such a list."""
    roles, others = _layout(_outline(record.values), source)
    texts: dict[str, Any] = {role: record.at(path) for role, path in roles.items()}
    category = texts.pop("category", None)
    texts = {"item_id": None} | {role: as_text(value) for role, value in texts.items()}
    attributes = {name: record.at(path) for name, path in others.items()}
    attributes = {
        name: value for name, value in attributes.items() if not _has_authors(value, source)
    }
    item = Item(**texts, category=category, attributes=attributes)
    if "item_id" not in roles:
        _make_id(item)
    yield item
    for review in [] if source.items_only else record.records("reviews"):
        if review.values:
            yield _nested_review(item, review, source)


def _has_authors(value: Any, source: Source) -> bool:
    """Whether a value is a list of comments or the like, whose authors must not be kept."""
    is_records = type(value) is list and value and type(value[0]) is dict
    return bool(is_records) and names_an_author(fields_of(value[:1]), source)


def _outline(values: dict[str, Any]) -> tuple[FieldPath, ...]:
    paths: list[FieldPath] = []
    for name, value in values.items():
        paths += [(name, inner) for inner in value] if type(value) is dict else [(name,)]
    return tuple(paths)


@lru_cache(maxsize=256)
def _layout(paths: tuple[FieldPath, ...], source: Source) -> Layout:
    fields = {key("".join(path)): path for path in reversed(paths)}
    roles: dict[Role, FieldPath] = {}
    for role, names in ITEM_NAMES.items():
        if free := [p for p in source.find(role, names, fields) if p not in roles.values()]:
            roles[role] = free[0]

    def is_attribute(path: FieldPath) -> bool:
        name = key(path[0])
        leaks = RATING_SUMMARY.fullmatch(name) and not source.items_only
        return not (path in roles.values() or leaks or _ROW_NUMBERS.fullmatch(name))

    named = {"_".join(".".join(path).lower().split()): path for path in paths}
    return roles, {name: path for name, path in named.items() if is_attribute(path)}


def _make_id(item: Item) -> None:
    """The name, by which reviews refer to the item; with the place, since chains share a name."""
    place = [item.address, item.postal_code, item.city, item.latitude, item.longitude]
    item.item_id = item.alias = item.name
    if item.name and any(place):
        spelled = "\n".join((part or "").strip() for part in place)
        item.item_id = f"{item.name.strip()} {hashlib.sha256(spelled.encode()).hexdigest()[:8]}"


def _nested_review(item: Item, review: Record, source: Source) -> Review:
    found = review_columns(fields_of([review.values]), source, has_item=True)
    texts: dict[str, Any] = {
        role: as_text(review.at(found[role][0])) if found[role] else None
        for role in ("rating", "review_id", "user_id", "user_name", "reviewed_at", "title", "text")
    }
    if found["user_id"] and holds_ids_or_names(found["user_id"][0], source):
        texts["user_id"], texts["user_name"] = None, texts["user_id"]
    return Review(item.item_id, **texts)


FORMATS = [
    Format(
        "items table",
        portal=None,
        rank=Rank.ANY_ITEMS,
        accepts=is_item_table,
        read=read_item,
        scale=OWN_SCALE,
    )
]
