"""What is stored stays readable, and the Python interface fails as the commands do."""

import json
import math
import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import reviews_dag
from reviews_dag import UserError
from reviews_dag.build import Build
from reviews_dag.charts import Chart, Point
from reviews_dag.storage.workspace import Workspace


def write_shop(file, reviews):
    rows = [{"asin": "a", "overall": 4.0, "reviewerID": f"u{n}"} for n in range(reviews)]
    file.write_text("\n".join(map(json.dumps, rows)))
    return file


def run_shop(folder, reviews=3):
    reviews_dag.run(write_shop(folder / "shop.json", reviews), folder / "ws", ["standardize"])
    return folder / "ws"


def reviews_in_database(workspace):
    with duckdb.connect(workspace / "reviews.duckdb", read_only=True) as db:
        return len(db.sql("FROM reviews").fetchall())


def test_status_points_the_database_at_a_moved_workspace(cli, tmp_path):
    moved = run_shop(tmp_path).rename(tmp_path / "moved")
    cli("status", "--workspace", moved)
    assert reviews_in_database(moved) == 3


def test_the_database_follows_a_market_that_is_dropped_and_added_again(tmp_path):
    shutil.rmtree(run_shop(tmp_path) / "markets" / "shop")
    assert reviews_in_database(run_shop(tmp_path, reviews=5)) == 5


def test_a_notebook_keeps_reading_the_database_while_it_runs_the_pipeline(tmp_path):
    with duckdb.connect(run_shop(tmp_path) / "reviews.duckdb", read_only=True) as db:
        for reviews in (4, 5, 6):
            run_shop(tmp_path, reviews)
        assert len(db.sql("FROM reviews").fetchall()) == 3
    assert reviews_in_database(tmp_path / "ws") == 6


def test_a_suite_checks_the_parts_of_its_table_and_a_misnamed_one_is_refused(tmp_path):
    suite = run_shop(tmp_path) / "markets" / "shop" / "edits" / "expectations" / "reveiws.json"
    suite.parent.mkdir(parents=True)
    expectation = {"type": "expect_column_to_exist", "kwargs": {"column": "colour"}}
    suite.write_text(json.dumps({"expectations": [expectation]}))
    with pytest.raises(UserError, match=r"reveiws\.json is named after no table"):
        run_shop(tmp_path)
    suite.rename(suite.with_name("Item_Attributes.json"))
    with pytest.raises(UserError, match=r"source_attributes\.values failed"):
        run_shop(tmp_path)


def test_a_figure_or_point_that_is_no_number_leaves_the_manifest_readable(tmp_path, monkeypatch):
    def note_with_gaps(build, sentence):
        points = [Point(x=1, y=math.nan), Point(x=2, y=1, low=-math.inf, high=math.inf)]
        build.chart(Chart(title="Gaps", kind="line", x_label="x", y_label="y", points=points))
        build.figure("Gap", math.nan)

    monkeypatch.setattr(Build, "note", note_with_gaps)
    result = Workspace(run_shop(tmp_path)).market("shop").manifest().producers()["profile"]
    assert "Gap" not in result.figures
    assert next(c for c in result.charts if c.title == "Gaps").points == [Point(x=2, y=1)]


@pytest.mark.parametrize("stamp", ['{"version": 2}', "[]", ""])
def test_another_programs_workspace_json_is_refused(tmp_path, stamp):
    (tmp_path / "workspace.json").write_text(stamp)
    with pytest.raises(UserError, match="another program's"):
        Workspace(tmp_path)


def test_one_markets_failure_stops_no_other_in_python(tmp_path):
    write_shop(tmp_path / "shop.json", 3)
    config = tmp_path / "reviews.toml"
    config.write_text('markets.bad.path = "gone"\nmarkets.good.path = "shop.json"')
    with pytest.raises(UserError, match="gone does not exist"):
        reviews_dag.run(config, tmp_path / "ws", ["standardize"])
    assert Workspace(tmp_path / "ws").published_markets() == ["good"]


def test_an_unknown_stage_and_a_wrong_query_are_user_errors(tmp_path):
    workspace = run_shop(tmp_path)
    with pytest.raises(UserError, match="no stage 'clean'"):
        reviews_dag.run(tmp_path / "shop.json", workspace, ["clean"])
    with reviews_dag.open_workspace(workspace) as results, pytest.raises(UserError, match="stars"):
        results.sql("SELECT stars FROM reviews")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_a_run_takes_only_the_cores_that_it_may_use():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from reviews_dag.settings import Settings; assert Settings().cores == 1"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
