"""A generated market as the tables that `standardize` and `aspects` would make of it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviews_dag.synthetic import catalogue
from reviews_dag.synthetic.columns import portal_ids
from reviews_dag.synthetic.market import SyntheticMarket

_TEST_SHARE = 0.2


@dataclass(frozen=True)
class MarketTables:
    """The primary portal's tables. `user_ids` and `items` follow the rows of the tastes."""

    items: pa.Table
    item_attributes: pa.Table
    reviews: pa.Table
    mentions: pa.Table
    vocabulary: pa.Table
    user_ids: pa.Array


def market_tables(market: SyntheticMarket, text: bool = True) -> MarketTables:
    """Skips the dumps and the tagger. Without `text`, the mentions stay but the texts are null."""
    portal = "yelp" if market.domain == "restaurants" else "amazon"
    item_ids = portal_ids(portal, "item", np.arange(market.items))
    user_ids = portal_ids(portal, "user", np.arange(market.users))
    random = market.random("split")
    reviews, mentions = [], []
    for batch in market.history():
        rows = len(batch.items)
        review_ids = portal_ids(portal, "review", batch.numbers)
        columns = {
            "review_id": review_ids,
            "user_id": user_ids.take(batch.users),
            "item_id": item_ids.take(batch.items),
            "rating": batch.stars.astype(float),
            "reviewed_at": batch.times.cast(pa.timestamp("us")),
            "title": batch.titles if text else pa.nulls(rows, pa.string()),
            "text": batch.draft.texts() if text else pa.nulls(rows, pa.string()),
            "split": _split(random.random(rows) < _TEST_SHARE),
            "split_group": random.integers(2**64, size=rows, dtype=np.uint64),
        }
        reviews.append(pa.table(columns))
        planted = batch.draft.mentions()
        mentions.append(planted.set_column(0, "review_id", review_ids.take(planted["review"])))

    all_reviews = pa.concat_tables(reviews)
    times = all_reviews["reviewed_at"].to_numpy().astype(np.int64)
    latest = times > np.quantile(times, 1 - _TEST_SHARE)
    items, item_attributes = _items(market, item_ids)
    return MarketTables(
        items=_on_portal(portal, items),
        item_attributes=_on_portal(portal, item_attributes),
        reviews=_on_portal(portal, all_reviews.append_column("time_split", _split(latest))),
        mentions=_on_portal(portal, pa.concat_tables(mentions)),
        vocabulary=_vocabulary(market),
        user_ids=user_ids,
    )


def _split(is_test: np.typing.NDArray[np.bool_]) -> pa.Array:
    return pa.array(["train", "test"]).take(is_test.astype(np.int8))


def _on_portal(portal: str, table: pa.Table) -> pa.Table:
    chunks = [pa.repeat(portal, len(batch)) for batch in table.to_batches()]
    return table.add_column(0, "portal", pa.chunked_array(chunks, pa.string()))


def _items(market: SyntheticMarket, ids: pa.Array) -> tuple[pa.Table, pa.Table]:
    if market.domain == "restaurants":
        listed, hints = market.places.left, catalogue.YELP_HINTS
    else:
        listed, hints = catalogue.laptops(market), catalogue.LAPTOP_HINTS
    types = dict.fromkeys(
        ("name", "address", "postal_code", "phone", "city", "region", "parent_id"), pa.string()
    ) | {"latitude": pa.float64(), "longitude": pa.float64(), "is_closed": pa.bool_()}
    items = {"item_id": ids} | {
        name: listed[name] if name in listed.column_names else pa.nulls(len(ids), kind)
        for name, kind in types.items()
    }
    wide = catalogue.attributes(market, hints, np.arange(market.items))
    wide = wide.append_column("category", listed["category"])
    attributes = pa.concat_tables(
        pa.table(
            {
                "item_id": ids,
                "attribute": pa.repeat(name, len(ids)),
                "value": wide[name],
                "origin": pa.repeat("source", len(ids)),
            }
        )
        for name in wide.column_names
    )
    return pa.table(items), attributes.drop_null()


def _vocabulary(market: SyntheticMarket) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {
                "kind": "aspect",
                "aspect": topic.name,
                "category": topic.category,
                "terms": topic.terms.split("|"),
                "user_controls": topic.user_controls,
                "management_controls": True,
            }
            for topic in market.phrasebook.aspects
        ]
    )
