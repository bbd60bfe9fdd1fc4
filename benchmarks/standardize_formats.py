"""Times reading each format into a shard, on generated records, on one core.

python -m benchmarks.standardize_formats --records 20000
"""

import csv
import gzip
import io
import json
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from benchmarks import format_records as make
from benchmarks.format_records import Row
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.shard import FileSummary, ShardTask, write_shard
from reviews_dag.synthetic.dumps import NO_FLAWS, write_yelp
from reviews_dag.synthetic.market import SyntheticMarket

Writer = Callable[[list[Row]], bytes]


def lines(rows: Iterable[Row], spell: Callable[[Row], str] = json.dumps) -> bytes:
    return "\n".join(map(spell, rows)).encode()


def documents(rows: list[Row]) -> bytes:
    return json.dumps(rows).encode()


def as_csv(rows: list[Row], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_parquet(rows: list[Row]) -> bytes:
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def as_workbook(rows: list[Row]) -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(number, 0, cells)
    return file.getvalue()


def bare(separator: str) -> Writer:
    return lambda rows: lines(rows, lambda row: separator.join(map(str, row.values())))


def replies(wrapper: str) -> Writer:
    return lambda rows: lines({wrapper: page} for page in _pages(rows, 20))


def lara_hotels(rows: list[Row]) -> bytes:
    pages = enumerate(_pages(rows, 100))
    return lines({"Reviews": page, "HotelInfo": {"HotelID": str(n)}} for n, page in pages)


def yelp_pages(rows: list[Row]) -> bytes:
    pages = enumerate(_pages(rows, 100))
    return lines({"Reviews": page, "RestaurantInfo": {"RestaurantID": n}} for n, page in pages)


def tagged(row: Row) -> str:
    return "".join(f"<{tag}>{text}\n" for tag, text in row.items())


def _pages(rows: list[Row], size: int) -> list[list[Row]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


CASES: dict[str, tuple[Callable[[Row], Row], Writer]] = {
    "Yelp reviews, JSON lines": (dict, lines),
    "Yelp reviews, gzip": (dict, lambda rows: gzip.compress(lines(rows), 1)),
    "Yelp reviews, one JSON array": (dict, documents),
    "Yelp reviews, CSV": (dict, as_csv),
    "Yelp reviews, Parquet": (dict, as_parquet),
    "Yelp reviews, xlsx": (dict, as_workbook),
    "Yelp Fusion reviews": (make.fusion_review, replies("reviews")),
    "Yelp restaurant pages": (make.crawled_review, yelp_pages),
    "Yelp restaurant pages, reviews alone": (make.crawled_review, documents),
    "Amazon 2014 and 2018 reviews": (make.old_amazon_review, lines),
    "Amazon ratings only": (make.amazon_rating, bare(",")),
    "Amazon 2023 reviews, a tag in each": (make.amazon_review, lines),
    "Amazon US reviews": (make.amazon_us_review, lambda rows: as_csv(rows, "\t")),
    "LARA text": (make.tagged_review, lambda rows: lines(rows, tagged)),
    "LARA JSON": (make.crawled_lara_review, lara_hotels),
    "LARA JSON, reviews alone": (make.crawled_lara_review, documents),
    "Offering reviews, JSON lines": (make.offering_review, lines),
    "Offering reviews, literals in CSV": (make.offering_review, as_csv),
    "HotelRec": (make.hotelrec_review, lines),
    "Apify reviews": (make.apify_review, documents),
    "Content API reviews": (make.api_review, replies("data")),
    "Six cities' reviews": (make.city_review, as_csv),
    "Datafiniti reviews": (make.datafiniti_review, as_csv),
    "MovieLens ratings, CSV": (make.movie_rating, as_csv),
    "MovieLens ratings, 1M and 10M": (make.movie_rating, bare("::")),
    "Own reviews, CSV": (make.own_review, as_csv),
    "Yelp businesses, literals in JSON": (make.yelp_business, lines),
    "Yelp businesses, literals in CSV": (make.yelp_business, as_csv),
    "Yelp hours": (make.yelp_hours, as_csv),
    "Yelp attributes": (make.yelp_attributes, as_csv),
    "Yelp Fusion businesses": (make.fusion_business, replies("businesses")),
    "Amazon products, JSON": (make.amazon_product, lines),
    "Amazon products, Python literals": (make.amazon_product, lambda rows: lines(rows, repr)),
    "Offerings": (make.offering, lines),
    "Apify places": (make.apify_place, documents),
    "Content API locations": (make.api_location, lines),
    "Kaggle restaurant lists": (make.listed_restaurant, as_csv),
    "MovieLens movies": (make.movie, as_csv),
    "Own items, CSV": (make.own_item, as_csv),
}


def yelp_reviews(count: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        market = SyntheticMarket(items=count // 50, users=count // 4, reviews=count)
        dump = write_yelp(Path(scratch), market, NO_FLAWS).path
        return [json.loads(line) for line in dump.read_bytes().splitlines()]


def dump_for(case: str, reviews: list[Row]) -> bytes:
    record, write = CASES[case]
    return write(list(map(record, reviews)))


def timed_read(content: bytes) -> tuple[FileSummary, float]:
    with tempfile.TemporaryDirectory() as scratch:
        task = ShardTask(Path(scratch, "dump"), "dump", PortalOptions(), Path(scratch, "shard"))
        task.path.write_bytes(content)
        started = time.process_time()
        write_shard(task)
        return task.summaries()[0], time.process_time() - started


@click.command()
@click.option("--records", default=20_000, show_default=True)
@click.option("--only", default="", help="Time only the cases whose name contains this.")
def main(records: int, only: str) -> None:
    reviews = yelp_reviews(records)
    for case in CASES:
        if only.lower() in case.lower():
            timed_read(dump_for(case, reviews[:20]))  # Imports are no part of a format's time.
            summary, seconds = timed_read(dump_for(case, reviews))
            print(f"{case:40}{summary.records / seconds:12,.0f} records a CPU second")


if __name__ == "__main__":
    main()
