"""Whole runs on a small generated market: no leak from test reviews, and the three commands."""

import csv
import io
import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from reviews_dag.cli.main import program
from reviews_dag.pipeline import run
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.synthetic.dumps import NO_FLAWS, write_tripadvisor, write_yelp
from reviews_dag.synthetic.market import SyntheticMarket

STAGES = ["standardize", "link", "integrate", "aspects", "train", "evaluate"]
# The split is drawn from a text's length and first 40 bytes, so those have to stay.
KEPT_BYTES = 40
SETTINGS = """
[markets.town]
path = "town"
aspects.extractor = "vocabulary"
aspects.propagation_words = 2000
train.model = "stack"
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("original")
    market = SyntheticMarket(items=25, users=70, reviews=600, small_talk=0)
    write_yelp(home / "town" / "yelp", market, NO_FLAWS)
    write_tripadvisor(home / "town" / "tripadvisor", market, 60, NO_FLAWS)
    run_market(home)
    return home


def run_market(home):
    (home / "reviews.toml").write_text(SETTINGS)
    run(home / "reviews.toml", home / "workspace", STAGES)


def query(home, sql):
    with Snapshot(home / "workspace") as snapshot:
        return snapshot.db.sql(sql).fetchall()


@pytest.mark.parametrize(("split", "column"), [("random", "split"), ("time", "time_split")])
def test_changing_the_test_reviews_changes_no_prediction_for_them(home, tmp_path, split, column):
    held_out = dict(query(home, f"SELECT review_id, text FROM reviews WHERE {column} = 'test'"))
    shutil.copytree(home / "town", tmp_path / "town")
    dump = tmp_path / "town" / "yelp" / "yelp_academic_dataset_review.json"
    reviews = [json.loads(line) for line in dump.read_text().splitlines()]
    for review in reviews:
        if review["review_id"] in held_out:
            review["stars"] = 6 - review["stars"]
            text = held_out[review["review_id"]].encode()
            if len(text) >= 100:
                # A new dish, praised often enough for the vocabulary to take it up if it could.
                rewritten = text[:KEPT_BYTES] + b". The goulash was delicious" * len(text)
                review["text"] = rewritten[: len(text) - 1].decode() + "."
    dump.write_text("".join(json.dumps(review) + "\n" for review in reviews))
    run_market(tmp_path)

    for unchanged in (
        "SELECT review_id, split, time_split FROM reviews ORDER BY review_id",
        f"FROM test_predictions WHERE split = '{split}' ORDER BY review_id",
        "FROM model_settings ORDER BY ALL",
        "FROM vocabulary ORDER BY kind, aspect",
        "FROM item_attributes ORDER BY ALL",
    ):
        assert query(tmp_path, unchanged) == query(home, unchanged) != []
    assert len(query(tmp_path, "FROM mentions WHERE term = 'goulash'")) > 30
    for changed in (
        f"FROM test_predictions WHERE split <> '{split}' ORDER BY review_id",
        "FROM recommendations ORDER BY user_id, rank",
    ):
        assert query(tmp_path, changed) != query(home, changed)


def command(home, *arguments):
    return CliRunner().invoke(program, [*map(str, arguments), "--workspace", home / "workspace"])


@pytest.fixture(scope="module")
def best(home):
    """A user, the first item of their list, and its predictions."""
    return query(
        home,
        """SELECT user_id, item_id, rating, p_like FROM recommendations
           WHERE rank = 1 AND len(try_aspects) > 0 ORDER BY user_id LIMIT 1""",
    )[0]


def test_predict_answers_every_row_in_order(home, tmp_path, best):
    user, item, rating, p_like = best
    pairs = tmp_path / "pairs.csv"
    pairs.write_text(f"Item ID;User ID\n{item};-new\n\n{item};{user}\n007;{user}\n", "utf-8-sig")
    result = command(home, "predict", pairs)
    header, *rows = csv.reader(io.StringIO(result.stdout))
    assert header == ["user_id", "item_id", "rating", "p_like"]
    assert [row[:2] for row in rows] == [["-new", item], [user, item], [user, "007"]]
    assert [float(value) for value in rows[1][2:]] == pytest.approx([rating, p_like], abs=2e-4)
    assert "unknown user" in result.stderr and "unknown item" in result.stderr
    assert command(home, "predict", pairs, "--model", "sulm").stdout not in ("", result.stdout)

    pairs.write_text("who,what\na,b\n")
    refused = command(home, "predict", pairs)
    assert refused.exit_code == 1 and "user_id" in refused.stderr and not refused.stdout


def test_recommend_and_advise_print_text_and_json(home, best):
    user, item = best[:2]
    first = json.loads(command(home, "recommend", "--user", user, "--json").stdout)["items"][0]
    assert first["item_id"] == item
    text = command(home, "recommend", "--user", user, "--count", 1).stdout
    assert text.startswith(f"1. {first['name']}") and "\n2. " not in text
    assert first["try_aspects"][0]["quotes"][0]["text"] in text

    advice = json.loads(command(home, "advise", "--item", item, "--user", user, "--json").stdout)
    assert advice["guest"]["p_like"] == pytest.approx(first["p_like"], abs=2e-4)
    assert (
        advice["strengths"][0]["quotes"][0]["text"]
        in command(home, "advise", "--item", item).stdout
    )
    assert "latitude" in command(home, "recommend", "--user", user, "--near", "Boston").stderr


def test_answering_loads_none_of_the_slow_libraries(home, best):
    script = """
import sys
from reviews_dag.cli.main import program
program(["recommend", "--user", sys.argv[1], "--workspace", sys.argv[2]], standalone_mode=False)
sys.exit(" ".join({"numba", "lightgbm", "torch", "sklearn", "dagster"} & set(sys.modules)) or 0)
"""
    arguments = [sys.executable, "-c", script, best[0], home / "workspace"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.returncode == 0 and "Try" in result.stdout, result.stderr
