import csv
import json
import re

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews_dag import pipeline
from reviews_dag.spreadsheets import guard, unguard

TEXTS = ["=1+1", "+SUM(A1)", "@cmd", "-2+3", 'Crème brûlée, "twice"', "007"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop [1]'s")
    review = {"asin": "0012", "overall": 4.0, "unixReviewTime": 86400 * 15000}
    lines = [review | {"reviewerID": f"u{n}", "reviewText": t} for n, t in enumerate(TEXTS)]
    (root / "shop.json").write_text("\n".join(map(json.dumps, lines)))
    pipeline.run(root / "shop.json", root / "workspace", ["standardize"])
    return root / "workspace"


def test_sql_prints_exact_values_and_iso_times(shop, query):
    rows = query(shop, "SELECT market, item_id, reviewed_at, text FROM reviews ORDER BY user_id")
    assert [row["text"] for row in rows] == TEXTS
    assert list(rows[0].values())[:3] == ["shop", "0012", "2011-01-26T00:00:00Z"]
    assert query(shop, "SELECT 1 AS a WHERE false") == []


@pytest.mark.parametrize(
    "statement",
    [
        "DROP VIEW reviews",
        "COPY reviews TO '{folder}/leak.csv'",
        "SELECT 1; COPY reviews TO '{folder}/leak.csv'",
        "FROM read_text('{folder}/../../shop.json')",
        "SELECT nothing FROM nowhere",
        "",
    ],
)
def test_sql_does_nothing_but_read_the_tables(cli, shop, statement):
    cli(
        "sql",
        statement.format(folder=str(shop / "markets").replace("'", "''")),
        "--workspace",
        shop,
        ok=False,
    )
    assert not list(shop.rglob("leak.csv"))


def test_exports_keep_formulas_as_text(cli, shop, tmp_path):
    for ending in ("csv", "xlsx", "parquet"):
        cli("export", "reviews", tmp_path / f"out.{ending}", "--workspace", shop)
    assert sorted(pq.read_table(tmp_path / "out.parquet")["text"].to_pylist()) == sorted(TEXTS)
    columns = {
        c[0].value: c[1:] for c in openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    }
    assert {(cell.value, cell.data_type) for cell in columns["text"]} == {(t, "s") for t in TEXTS}
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        texts = {row["text"] for row in csv.DictReader(file)}
    assert texts == {"'=1+1", "'+SUM(A1)", "'@cmd", "'-2+3", *TEXTS[4:]}


def test_export_overwrites_only_when_told_to(cli, shop, tmp_path):
    target = tmp_path / "mine.csv"
    target.write_text("mine")
    assert "exists" in cli("export", "items", target, "--workspace", shop, ok=False).output
    assert target.read_text() == "mine"
    cli("export", "items", target, "--force", "--workspace", shop)
    assert "0012" in target.read_text()


@given(st.text(alphabet="'=+-@ \t1.a"))
def test_guarded_text_is_no_formula_and_comes_back(text):
    assert unguard(guard(text)) == text
    assert not re.match(r"\s*[=+@]", guard(text))
