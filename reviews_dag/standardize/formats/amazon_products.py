"""Amazon product metadata: Python literals in 2014, JSON in 2018 and 2023."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from reviews_dag.standardize.fields import Record, flatten
from reviews_dag.standardize.model import Format, Item, Source

_PRICE = re.compile(r"(?:from )?\$?(\d[\d,]*(?:\.\d+)?)(?: - .*)?")
# Ranks and review counts follow from the ratings that the models must predict.
_SKIPPED_DETAIL = re.compile(r"rank|review|^\W*asin\W*$", re.IGNORECASE)
# The 2018 crawl let pieces of the page into its lists of categories.
_NOT_A_CATEGORY = re.compile(r"[<>]|\.$|^.{60}", re.DOTALL)


def read_product(record: Record, _: Source) -> Iterator[Item]:
    paths = flatten("", record["categories"] or record["category"])
    paths += flatten("", record["main_category"] or record["main_cat"])
    price = _PRICE.fullmatch(record.text("price") or "")
    title = record.text("title")
    details = {
        name: value
        for label, value in record.group("details").items()
        if (name := _detail_name(label))
    }
    yield Item(
        record.text("parent_asin", "asin"),
        None if title and title.startswith("var aPageStart") else title,
        category=[name for _, name in paths if not _NOT_A_CATEGORY.search(str(name))],
        attributes={
            **details,
            "brand": record.text("brand", "details.Brand", "store"),
            "price": price and float(price[1].replace(",", "")),
            "description": _joined(record["description"]),
            "features": _joined(record["features"] or record["feature"]),
        },
    )


@lru_cache(maxsize=2**12)
def _detail_name(label: str) -> str | None:
    name = " ".join(label.split()).strip(" :\u200e\u200f")
    return None if name.lower() == "brand" or _SKIPPED_DETAIL.search(name) else name


def _joined(paragraphs: Any) -> str | None:
    return " ".join([str(text) for _, text in flatten("", paragraphs)]) if paragraphs else None


_REVIEW_FIELDS = "reviewerID user_id overall rating reviewText text"

FORMATS = [
    Format("Amazon products", "amazon", has=has, lacks=_REVIEW_FIELDS, read=read_product)
    for has in (
        "asin categories",
        "asin imUrl",
        "asin salesRank",
        "asin main_cat",
        "asin also_buy",
        "asin category title rank",
        "parent_asin main_category",
        "parent_asin title details",
    )
]
