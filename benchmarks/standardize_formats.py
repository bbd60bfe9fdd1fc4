"""Times reading each format into a shard, on generated records, on one core.

python -m benchmarks.standardize_formats --records 50000
"""

import csv
import gzip
import io
import json
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.shard import ShardTask, write_shard
from reviews_dag.synthetic.dumps import NO_FLAWS, write_yelp
from reviews_dag.synthetic.market import SyntheticMarket

Row = dict[str, Any]
_ASPECTS = ("service", "cleanliness", "value", "location", "rooms")


def lines(rows: Iterable[Row], spell: Callable[[Row], str] = json.dumps) -> bytes:
    return "\n".join(map(spell, rows)).encode()


def as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_parquet(rows: list[Row]) -> bytes:
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def as_workbook(rows: list[Row]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in [rows[0], *(row.values() for row in rows)]:
        sheet.append(list(cells))
    book.save(file := io.BytesIO())
    return file.getvalue()


def tagged(row: Row) -> str:
    ratings = "\t".join([f"{row['stars']:g}"] * 8)
    fields = {"Author": row["user_id"], "Content": row["text"], "Date": row["date"][:10]}
    return "".join(f"<{tag}>{text}\n" for tag, text in {**fields, "Rating": ratings}.items())


def amazon_review(row: Row) -> Row:
    return {
        "rating": row["stars"],
        "title": row["text"][:30],
        "text": row["text"].replace(". ", ".<br />", 1),
        "parent_asin": row["business_id"],
        "user_id": row["user_id"],
        "timestamp": 1_600_000_000_000 + len(row["text"]) * 1001,
    }


def amazon_product(row: Row) -> Row:
    return {
        "asin": row["review_id"],
        "title": row["text"][:60],
        "description": row["text"],
        "price": len(row["text"]) / 10,
        "related": {"also_viewed": [row["business_id"]] * 10},
        "categories": [["Electronics", "Computers", row["business_id"][:2]]],
    }


def yelp_business(row: Row) -> Row:
    flags = {aspect: ord(row["review_id"][n]) % 2 == 0 for n, aspect in enumerate(_ASPECTS)}
    return {
        "business_id": row["review_id"],
        "name": row["text"][:20],
        "address": row["text"][20:40],
        "latitude": len(row["text"]) / 100,
        "longitude": -75.1,
        "attributes": {f"Flag{n}": str(n % 2 == 0) for n in range(12)}
        | {"WiFi": "u'free'", "Ambience": repr(flags), "Parking": repr(flags)},
        "categories": f"Restaurants, Bars, {row['business_id'][:2]}",
        "hours": dict.fromkeys(("Monday", "Tuesday", "Friday", "Saturday"), "8:0-22:0"),
    }


def offering_review(row: Row) -> Row:
    return {
        "ratings": dict.fromkeys(("overall", *_ASPECTS), row["stars"]),
        "text": row["text"],
        "author": {"username": row["user_id"], "id": row["user_id"]},
        "offering_id": row["business_id"],
        "date": row["date"][:10],
        "id": row["review_id"],
    }


def hotelrec_review(row: Row) -> Row:
    return {
        "hotel_url": f"Hotel_Review-g1-d{ord(row['business_id'][0])}-Reviews-Inn-Dover.html",
        "author": row["user_id"],
        "date": row["date"],
        "rating": row["stars"],
        "text": row["text"],
        "property_dict": dict.fromkeys(_ASPECTS, row["stars"]),
    }


def rating(row: Row) -> Row:
    number = len(row["text"])
    return {"userId": number, "movieId": number * 7, "rating": 4, "timestamp": 10**9 + number}


WRITERS: dict[str, Callable[[list[Row]], bytes]] = {
    "Yelp reviews, JSON lines": lines,
    "the same in gzip": lambda rows: gzip.compress(lines(rows), 1),
    "the same as one JSON array": lambda rows: json.dumps(rows).encode(),
    "the same as CSV": as_csv,
    "the same as Parquet": as_parquet,
    "the same as xlsx (a tenth of the rows)": lambda rows: as_workbook(rows[::10]),
    "Amazon 2023 reviews, a tag in each": lambda rows: lines(map(amazon_review, rows)),
    "MovieLens ratings": lambda rows: as_csv(list(map(rating, rows))),
    "LARA text": lambda rows: lines(rows, tagged),
    "offering reviews, JSON lines": lambda rows: lines(map(offering_review, rows)),
    "offering reviews, literals in CSV": lambda rows: as_csv(list(map(offering_review, rows))),
    "HotelRec": lambda rows: lines(map(hotelrec_review, rows)),
    "Yelp businesses, literals in JSON": lambda rows: lines(map(yelp_business, rows)),
    "Yelp businesses, literals in CSV": lambda rows: as_csv(list(map(yelp_business, rows))),
    "Amazon products, JSON": lambda rows: lines(map(amazon_product, rows)),
    "Amazon products, Python literals": lambda rows: lines(map(amazon_product, rows), repr),
}


def records_per_cpu_second(content: bytes) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        task = ShardTask(Path(scratch, "dump"), "dump", PortalOptions(), Path(scratch, "shard"))
        task.path.write_bytes(content)
        started = time.process_time()
        write_shard(task)
        return task.summaries()[0].records / (time.process_time() - started)


@click.command()
@click.option("--records", default=50_000, show_default=True)
def main(records: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        market = SyntheticMarket(items=records // 50, users=records // 4, reviews=records)
        dump = write_yelp(Path(scratch), market, NO_FLAWS).path
        rows = [json.loads(line) for line in dump.read_bytes().splitlines()]
    records_per_cpu_second(lines(rows[:100]))  # Imports are not part of any format's time.
    for name, write in WRITERS.items():
        print(f"{name:40}{records_per_cpu_second(write(rows)):12,.0f} records a CPU second")


if __name__ == "__main__":
    main()
