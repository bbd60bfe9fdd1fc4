"""Times the report of a large generated market: writing it, opening it, and searching in it.

    python -m benchmarks.report [--reviews 1000000] [--items 150000] [--folder DIR]

The scorecard tables are counted from the planted mentions and have the real ones' size, so no
model is trained. With `--folder` they are kept for the next run.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import duckdb
from playwright.sync_api import sync_playwright

from benchmarks.measure import measure
from reviews_dag.build import Build
from reviews_dag.catalog import all_outputs
from reviews_dag.config import Market
from reviews_dag.contracts import Table
from reviews_dag.report.page import write_report
from reviews_dag.report.steps import PAGE_FILE, REPORT, STEPS
from reviews_dag.sql import identifier
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.views import connect, create_view
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables

OFFLINE_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_SAID = "mentions JOIN reviews USING (portal, review_id) WHERE kind = 'aspect'"
_QUERIES = {
    "items": "FROM items",
    "reviews": "FROM reviews",
    "mentions": "FROM mentions",
    "profile": "SELECT 'restaurants' AS domain, 'yelp' AS primary_portal",
    "item_standings": """
        SELECT item_id, count(*) AS reviews, avg(rating) AS mean_rating, 'the market' AS peer_group,
            99 AS peers, 3.7 AS peer_rating, 50 AS peer_rank
        FROM reviews GROUP BY item_id""",
    "item_years": """
        SELECT item_id, year(reviewed_at) AS year, avg(rating) AS mean_rating, 3.7 AS peer_rating
        FROM reviews GROUP BY ALL""",
    "item_scorecards": f"""
        SELECT item_id, aspect, count(*) AS mentions, count_if(polarity = 'positive') AS positive,
            count(*) - positive AS negative, positive / count(*) AS positive_share,
            0.7 AS peer_share, if(positive > negative, 'strength', 'fix') AS verdict,
            row_number() OVER (PARTITION BY item_id, verdict ORDER BY aspect) AS priority
        FROM {_SAID} GROUP BY item_id, aspect HAVING count(*) > 1""",
    "aspect_quotes": f"""
        SELECT item_id, aspect, polarity, 1 AS rank, first(term) AS term, first(opinion) AS opinion,
            first(text[sentence_start + 1:sentence_end]) AS quote
        FROM {_SAID} GROUP BY item_id, aspect, polarity""",
    "recommendations": """
        SELECT user_id, rank, item_id, 4.2 AS rating, 0.8 AS p_like, ['salad'] AS try_aspects,
            ['dessert'] AS avoid_aspects
        FROM (SELECT user_id, min(item_id) AS item_id FROM reviews GROUP BY user_id),
            range(1, 11) ranks(rank)""",
}


def write_tables(folder: Path, reviews: int, items: int) -> None:
    """Every table of the pipeline; those that do not grow with the market stay empty."""
    planted = market_tables(SyntheticMarket(items, reviews // 5, reviews, small_talk=0))
    with duckdb.connect() as db:
        for name in ("items", "reviews", "mentions"):
            db.register(name, getattr(planted, name))
        for table in all_outputs().values():
            if isinstance(table, Table):
                name = table.part_of or table.name
                columns = ", ".join(f"NULL::{c.type} {identifier(c.name)}" for c in table.columns)
                query = f"(SELECT {columns} LIMIT 0)"
                query += f" UNION ALL BY NAME ({_QUERIES[name]})" if name in _QUERIES else ""
                db.sql(query).write_parquet(str(folder / f"{name}.parquet"))


def time_writing(folder: Path, destination: Path) -> Path:
    market = Market(name="generated", synthetic=True)
    with connect(market.settings, destination / "spill") as db:
        for file in folder.glob("*.parquet"):
            create_view(db, file.stem, [file])
        unused = destination / "unused"
        upstream = Manifest(market=market.name)
        build = Build(STEPS[-1], market, db, unused, unused, unused, destination, upstream)
        with measure() as cost:
            write_report(build)
    page = build.folder(REPORT) / PAGE_FILE
    total = sum(file.stat().st_size for file in page.parent.rglob("*.*"))
    print(f"Writing {build.figures['Item scorecards']:,} scorecards and the page: {cost}")
    print(f"The page is {page.stat().st_size / 1e6:.1f} MB, the folder {total / 1e6:.0f} MB")
    return page


def time_reading(file: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE_CHROMIUM
        )
        page = browser.new_page(offline=True)
        started = time.perf_counter()

        def lap(action: str) -> None:
            nonlocal started
            print(f"{action}: {time.perf_counter() - started:.2f} s")
            started = time.perf_counter()

        page.goto(file.as_uri())
        lap("Opening the page")
        page.wait_for_selector(".chart:not(.drawn)", state="detached")
        lap("Drawing its charts")
        for action, words in (("First search", "golden"), ("Next search", "pearl")):
            page.fill("#search", words)
            page.wait_for_selector(f"#matches li:has-text('{words}')")
            lap(action)
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Enter")
        page.wait_for_selector("#scorecard:focus")
        lap("Opening a scorecard")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--items", type=int, default=150_000)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)) / f"{options.reviews}-{options.items}"
        if not folder.exists():
            folder.mkdir(parents=True)
            write_tables(folder, options.reviews, options.items)
        time_reading(time_writing(folder, Path(scratch)))


if __name__ == "__main__":
    main()
