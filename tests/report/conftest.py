import json
import shutil
from datetime import datetime

import duckdb
import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.report import OFFLINE_CHROMIUM
from reviews_dag import pipeline
from reviews_dag.catalog import all_outputs
from reviews_dag.config import Market
from reviews_dag.contracts import Table
from reviews_dag.report.steps import REPORT, STEPS
from reviews_dag.sql import identifier
from reviews_dag.synthetic.dumps import write_amazon
from reviews_dag.synthetic.market import SyntheticMarket

PATIENCE_MS = 120_000
SMALL_SAMPLES = "aspects.propagation_words = 0\nstudies.rule_sentences = 500\n"


@pytest.fixture(scope="module")
def browser(unavailable):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        unavailable("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_CHROMIUM)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file offline. A script error or a request beyond the disk fails the test."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    problems = []

    def open_page(path, width=1280, address="", missing_files=False):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        if not missing_files:
            page.on("console", lambda m: m.type == "error" and problems.append(m.text))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture(scope="session")
def planted_name():
    return "Zebulon Quixwell"


@pytest.fixture(scope="session")
def laptops(tmp_path_factory, planted_name):
    """A whole run on dumps in which the planted name is in kept and in rejected records."""
    folder = tmp_path_factory.mktemp("laptops")
    market = SyntheticMarket(items=14, users=90, reviews=420, domain="laptops", small_talk=0)
    dump = write_amazon(folder / "dumps" / "amazon", market).path
    records = [json.loads(line) for line in dump.read_text(encoding="utf-8").splitlines()]
    for record in records:
        record["reviewerName"] = planted_name
        record["reviewerID"] = f"{planted_name} {record['reviewerID']}"
    lines = [json.dumps(record) for record in records]
    dump.write_text("\n".join([*lines, lines[0][:-20]]), encoding="utf-8")
    (folder / "reviews.toml").write_text(
        '[markets.laptops]\npath = "dumps"\nsynthetic = true\n' + SMALL_SAMPLES
    )
    pipeline.run(folder / "reviews.toml", folder / "workspace")
    return folder


@pytest.fixture
def small_market():
    """Builds the rows of a market whose first item has a link, advice, a quote and a taker."""

    def build(names, text="the soup"):
        ids = [f"i{number}" for number in range(len(names))]
        first = {"item_id": "i0"}
        pair = {"left_portal": "yelp", "left_id": "i0", "right_portal": text, "right_id": text}
        review = {"portal": "yelp", "review_id": "r", "user_id": "u", "rating": 4.0}
        counts = {"mentions": 4, "positive": 1, "negative": 3}
        return {
            "items": [
                {"portal": "yelp", "item_id": item_id, "name": name, "address": text}
                for item_id, name in zip(ids, names, strict=True)
            ],
            "reviews": [review | first | {"reviewed_at": datetime(2020, 1, 1)}],
            "rejects": [{"portal": "yelp", "file": text, "line": 3, "reason": text}],
            "links": [pair | {"score": 0.6}],
            "link_evidence": [
                pair | {"attribute": "name", "left_value": names[0], "right_value": text}
            ],
            "mentions": [
                review
                | {"kind": "aspect", "category": text, "aspect": text, "polarity": "negative"}
            ],
            "metrics": [{"stage": "evaluate", "model": text, "metric": "rmse", "value": 0.9}],
            "item_standings": [
                {"item_id": item_id, "reviews": 1000 - number, "mean_rating": 4.0, "peers": 0}
                for number, item_id in enumerate(ids)
            ],
            "item_scorecards": [
                first
                | counts
                | {"aspect": text, "positive_share": 0.25, "peer_share": 0.8}
                | {"verdict": "fix", "priority": 1}
            ],
            "aspect_quotes": [
                first
                | {"aspect": text, "polarity": "negative", "rank": 1, "term": text}
                | {"opinion": "cold", "quote": f"We got {text} cold, and scolded them."}
            ],
            "recommendations": [
                first
                | {"user_id": "u", "rank": 1, "rating": 4.2, "p_like": 0.8}
                | {"try_aspects": [], "avoid_aspects": [text]}
            ],
        }

    return build


@pytest.fixture(scope="session")
def schemas():
    with duckdb.connect() as db:
        return {
            table.part_of or name: db.sql(
                "SELECT "
                + ", ".join(f"NULL::{c.type} AS {identifier(c.name)}" for c in table.columns)
            )
            .to_arrow_table()
            .schema
            for name, table in all_outputs().items()
            if isinstance(table, Table)
        }


@pytest.fixture
def report_of(run_step, schemas):
    """The page for the given rows; the tables that are not given are empty."""

    def write(rows, **market):
        rows = {"profile": [{"domain": "restaurants", "primary_portal": "yelp"}]} | rows
        tables = {
            name: pa.Table.from_pylist(rows.get(name, []), schema)
            for name, schema in schemas.items()
        }
        build = run_step(STEPS[-1], tables, Market(name="test", **market))
        return build.folder(REPORT) / "index.html"

    return write
