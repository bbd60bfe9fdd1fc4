"""Writes a market as the portals' raw dumps, flaws included, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.synthetic import catalogue
from reviews_dag.synthetic.columns import as_text, join, portal_ids
from reviews_dag.synthetic.market import ReviewBatch, SyntheticMarket

_OFF_THE_SCALE = 11

# Each query turns the view `records` into a portal's own fields.
_YELP_REVIEW = """
    SELECT review_id, user_id, item_id AS business_id, stars::DOUBLE AS stars, votes AS useful,
        votes // 3 AS funny, votes // 2 AS cool, text, strftime(time, '%Y-%m-%d %H:%M:%S') AS date
    FROM records"""
_YELP_BUSINESS = """
    SELECT item_id AS business_id, name, coalesce(address, '') AS address, city, region AS state,
        coalesce(postal_code, '') AS postal_code, latitude, longitude, stars, review_count,
        1 AS is_open,
        map_from_entries([
            {key: e.key, value: if(regexp_matches(e.value, '^[a-z]'), 'u''' || e.value || '''',
                                   e.value)}
            FOR e IN map_entries(attributes::JSON::MAP(TEXT, TEXT)) IF e.value IS NOT NULL
        ]) AS attributes,
        'Restaurants, ' || category AS categories, NULL AS hours
    FROM records"""
_AMAZON_REVIEW = """
    SELECT stars::DOUBLE AS overall, votes < 4 AS verified,
        strftime(time, '%m %-d, %Y') AS reviewTime, user_id AS reviewerID, item_id AS asin,
        handle AS reviewerName, text AS reviewText, title AS summary,
        epoch(time::DATE)::BIGINT AS unixReviewTime
    FROM records"""
_AMAZON_PRODUCT = """
    SELECT ['Electronics', 'Computers & Accessories', 'Laptops', category] AS category,
        []::TEXT[] AS description, replace(name, '"', '&quot;') AS title, []::TEXT[] AS also_buy,
        brand, []::TEXT[] AS feature, []::TEXT[] AS rank, []::TEXT[] AS also_view,
        map_from_entries([
            {key: e.key || ':', value: e.value}
            FOR e IN map_entries(attributes::JSON::MAP(TEXT, TEXT))
            IF e.value IS NOT NULL AND e.key != 'price'
        ]) AS details,
        'Computers' AS main_cat, coalesce(attributes.price, '') AS price, item_id AS asin
    FROM records"""
_TRIPADVISOR_PAGE = """
    'https://www.tripadvisor.com/Restaurant_Review-g1-d' || item_id || '-Reviews-'
        || regexp_replace(name, '\\W+', '_', 'g') || '.html'"""
_TRIPADVISOR_REVIEW = f"""
    SELECT title, stars AS rating, strftime(time, '%Y-%m') AS travelDate,
        strftime(time, '%Y-%m-%d') AS publishedDate, text,
        'https://www.tripadvisor.com/ShowUserReviews-g1-d' || item_id || '-r' || review_id
            || '-Review.html' AS url,
        {{userId: user_id, name: handle, username: handle}} AS "user", NULL AS ownerResponse,
        {{id: item_id, name: name, locationString: city || ', ' || region, latitude: latitude,
          longitude: longitude, webUrl: {_TRIPADVISOR_PAGE},
          address: concat_ws(', ', address, city, concat_ws(' ', region, postal_code)),
          addressObj: {{street1: address, street2: '', city: city, state: region,
                        country: 'United States', postalcode: postal_code}}}} AS placeInfo
    FROM records"""
_TRIPADVISOR_LISTING = f"""
    SELECT name AS "Name", address AS "Street Address",
        city || ', ' || concat_ws(' ', region, postal_code) AS "Location",
        ' ' || concat_ws(', ', category, attributes.Diet) AS "Type",
        format('{{:g}} of 5 bubbles', stars) AS "Reviews",
        review_count || ' reviews' AS "No of Reviews", NULL AS "Comments",
        phone AS "Contact Number", {_TRIPADVISOR_PAGE} AS "Trip_advisor Url",
        'Check The Website for a Menu' AS "Menu", attributes.Price_Range AS "Price_Range"
    FROM records"""


@dataclass(frozen=True)
class Flaws:
    """The shares of extra records to plant: exact repeats, and ratings off the scale."""

    repeated: float = 0.01
    invalid: float = 0.002


@dataclass
class DumpTruth:
    """What a file of reviews holds: a reader should keep `reviews` and reject the others."""

    path: Path
    reviews: int = 0
    repeated: int = 0
    invalid: int = 0


USUAL_FLAWS = Flaws()
NO_FLAWS = Flaws(0, 0)


def write_yelp(folder: Path, market: SyntheticMarket, flaws: Flaws = USUAL_FLAWS) -> DumpTruth:
    """Writes a restaurant market as the Yelp Open Dataset's business and review files."""
    dump = _Dump(folder / "yelp_academic_dataset_review.json", "yelp", market, flaws)
    dump.write(_YELP_REVIEW, dump.records(market.history()))
    hinted = catalogue.attributes(market, catalogue.YELP_HINTS, np.arange(market.items))
    businesses = dump.listing(market.places.left, hinted)
    _write_json(folder / "yelp_academic_dataset_business.json", _YELP_BUSINESS, [businesses])
    return dump.truth


def write_amazon(folder: Path, market: SyntheticMarket, flaws: Flaws = USUAL_FLAWS) -> DumpTruth:
    """Writes a laptop market as the review and metadata files of the 2018 Amazon data."""
    dump = _Dump(folder / "Laptops.json", "amazon", market, flaws)
    dump.write(_AMAZON_REVIEW, dump.records(market.history()))
    hinted = catalogue.attributes(market, catalogue.LAPTOP_HINTS, np.arange(market.items))
    products = dump.listing(catalogue.laptops(market).append_column("item_id", dump.ids), hinted)
    _write_json(folder / "meta_Laptops.json", _AMAZON_PRODUCT, [products])
    return dump.truth


def write_tripadvisor(
    folder: Path, market: SyntheticMarket, reviews: int, flaws: Flaws = USUAL_FLAWS
) -> DumpTruth:
    """Writes a restaurant market's second portal: a CSV listing and a scraper's JSON array.

    The true links to the files of `write_yelp` are `market.places.gold`.
    """
    dump = _Dump(folder / "reviews.json", "tripadvisor", market, flaws)
    places = market.places.right
    with_places = (
        _beside(records, places.drop_columns("item_id").take(records["item"]))
        for records in dump.records(market.second_portal(reviews))
    )
    dump.write(_TRIPADVISOR_REVIEW, with_places, as_array=True)
    hinted = catalogue.attributes(market, catalogue.TRIPADVISOR_HINTS, market.places.right_places)
    with duckdb.connect() as db:
        db.register("records", dump.listing(places, hinted))
        db.sql(_TRIPADVISOR_LISTING).write_csv(str(folder / "restaurants.csv"))
    return dump.truth


def write_new_reviews(
    folder: Path, market: SyntheticMarket, reviews: int, week: int = 1
) -> DumpTruth:
    """Adds a file with a later week's reviews to the folder of `write_yelp` or `write_amazon`."""
    on_yelp = market.domain == "restaurants"
    portal, fields = ("yelp", _YELP_REVIEW) if on_yelp else ("amazon", _AMAZON_REVIEW)
    dump = _Dump(folder / f"reviews_week_{week}.json", portal, market, NO_FLAWS)
    dump.write(fields, dump.records(market.new_week(reviews, week)))
    return dump.truth


class _Dump:
    """One file of reviews in the making, and the tallies that the portal shows per item."""

    def __init__(self, path: Path, portal: str, market: SyntheticMarket, flaws: Flaws) -> None:
        self.truth = DumpTruth(path)
        self.ids = portal_ids(portal, "item", np.arange(market.items))
        self._portal, self._flaws = portal, flaws
        self._random = market.random(f"flaws of {portal}")
        self._counts = np.zeros(market.items, dtype=np.int64)
        self._stars = np.zeros(market.items)

    def write(self, fields: str, records: Iterable[pa.Table], as_array: bool = False) -> None:
        self.truth.path.parent.mkdir(parents=True, exist_ok=True)
        _write_json(self.truth.path, fields, records, as_array)

    def records(self, batches: Iterable[ReviewBatch]) -> Iterator[pa.Table]:
        for batch in batches:
            rows = len(batch.items)
            np.add.at(self._counts, batch.items, 1)
            np.add.at(self._stars, batch.items, batch.stars.astype(float))
            repeated, invalid = (
                self._random.choice(rows, round(rows * share), replace=False)
                for share in (self._flaws.repeated, self._flaws.invalid)
            )
            self.truth.reviews += rows
            self.truth.repeated += len(repeated)
            self.truth.invalid += len(invalid)

            source = np.concatenate([np.arange(rows), repeated, invalid])
            numbers, stars = batch.numbers[source], batch.stars[source]
            numbers[rows + len(repeated) :] += 1 << 31
            stars[rows + len(repeated) :] = _OFF_THE_SCALE
            yield pa.table(
                {
                    "review_id": portal_ids(self._portal, "review", numbers),
                    "user_id": portal_ids(self._portal, "user", batch.users[source]),
                    "handle": join("reviewer_", as_text(batch.users[source])),
                    "item": batch.items[source],
                    "item_id": self.ids.take(batch.items[source]),
                    "stars": stars,
                    "votes": (self._random.geometric(0.5, rows) - 1)[source],
                    "time": batch.times.take(source),
                    "title": batch.titles.take(source),
                    "text": batch.draft.texts().take(source),
                }
            )

    def listing(self, items: pa.Table, attributes: pa.Table) -> pa.Table:
        """The items with their attributes, review counts and averages in half stars."""
        extras = {
            "attributes": attributes.to_struct_array(),
            "review_count": self._counts,
            "stars": np.round(2 * self._stars / np.maximum(self._counts, 1)) / 2,
        }
        return _beside(items, pa.table(extras))


def _beside(left: pa.Table, right: pa.Table) -> pa.Table:
    return pa.table(left.columns + right.columns, names=left.column_names + right.column_names)


def _write_json(
    path: Path, fields: str, batches: Iterable[pa.Table], as_array: bool = False
) -> None:
    opening, separator, closing = (b"[\n", b",\n", b"\n]\n") if as_array else (b"", b"\n", b"\n")
    with duckdb.connect() as db, path.open("wb") as file:
        file.write(opening)
        for number, records in enumerate(batches):
            db.register("records", records)
            lines = db.sql(f"SELECT to_json(r)::TEXT FROM ({fields}) r").to_arrow_table()[0]
            as_one_list = pa.ListArray.from_arrays([0, len(lines)], lines.combine_chunks())
            file.write(separator if number else b"")
            file.write(pc.binary_join(as_one_list, separator.decode())[0].as_buffer())
        file.write(closing)
