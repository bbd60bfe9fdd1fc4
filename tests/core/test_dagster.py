import signal
import subprocess
import sys

import dagster as dg
import pytest

from reviews_dag.build import Build
from reviews_dag.catalog import all_outputs
from reviews_dag.contracts import Table
from reviews_dag.definitions import build_definitions, market_partitions
from reviews_dag.engine.arrivals import observe
from reviews_dag.engine.runner import Runner
from reviews_dag.sources import load_markets
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.storage.workspace import Workspace


def test_every_asset_is_described_and_checked_and_another_project_can_add_one(finished, add_week):
    @dg.asset(deps=["report"], partitions_def=market_partitions(finished))
    def review_count(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with Snapshot(finished, context.partition_key) as market:
            return dg.MaterializeResult(metadata={"rows": len(market.table("reviews"))})

    before = len(Snapshot(finished).table("reviews"))
    add_week(finished / "town", reviews=20)
    merged = dg.Definitions.merge(build_definitions(finished), dg.Definitions([review_count]))
    result = merged.resolve_job_def("whole_market").execute_in_process(partition_key="town")
    shown = {
        event.asset_key.to_user_string(): event.materialization.metadata
        for event in result.get_asset_materialization_events()
    }
    assert shown.pop("review_count")["rows"].value == before + 20
    assert shown.keys() == all_outputs().keys()
    assert any("plot" in metadata for metadata in shown.values())
    checks = result.get_asset_check_evaluations()
    assert {check.asset_key.to_user_string() for check in checks if check.blocking} == shown.keys()
    assert {check.partition for check in checks} == {"town"}
    for name, output in all_outputs().items():
        if isinstance(output, Table):
            assert output.description.startswith("One row"), name
            assert {"dagster/row_count", "preview", "report", "data_docs"} <= shown[name].keys()


def test_corrupt_rows_fail_the_run_and_are_not_published(
    cli, finished, add_week, contents, monkeypatch
):

    write = Build.write

    def write_with_a_corrupt_row(build, table, rows):
        write(build, table, rows)
        if table.name == "item_aspects":
            write(build, table, "SELECT * REPLACE (NULL AS item_id) FROM item_aspects LIMIT 1")

    before = contents(finished)
    add_week(finished / "town")
    monkeypatch.setattr(Build, "write", write_with_a_corrupt_row)
    message = cli("run", finished / "town", "--workspace", finished, ok=False).stderr
    assert "Check item_aspects.values failed for market town" in message
    assert "item_id='None'" in message
    assert contents(finished) == before


def test_one_markets_failure_stops_no_other(cli, write_town, tmp_path):
    write_town(tmp_path / "good")
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "notes.json").write_text('{"shopping": ["milk"]}')
    (tmp_path / "reviews.toml").write_text('markets.bad.path = "bad"\nmarkets.good.path = "good"')
    options = ("--until", "standardize", "--workspace", tmp_path / "workspace")
    assert "bad: " in cli("run", tmp_path / "reviews.toml", *options, ok=False).stderr
    assert Workspace(tmp_path / "workspace").published_markets() == ["good"]


@pytest.fixture
def two_markets(write_town, tmp_path):
    write_town(tmp_path / "town")
    (tmp_path / "reviews.toml").write_text('markets.a.path = "town"\nmarkets.b.path = "town"')
    return tmp_path / "reviews.toml"


def test_ctrl_c_stops_the_later_markets_too(cli, two_markets, tmp_path, monkeypatch):
    build = Runner.build

    def interrupt_the_first(runner, market, *arguments):
        if market == "a":
            signal.raise_signal(signal.SIGINT)
        return build(runner, market, *arguments)

    monkeypatch.setattr(Runner, "build", interrupt_the_first)
    options = ("--until", "standardize", "--workspace", tmp_path / "workspace")
    assert "Aborted" in cli("run", two_markets, *options, ok=False).stderr
    assert Workspace(tmp_path / "workspace").published_markets() == []


def test_one_asset_alone_is_refused_on_stale_inputs(finished, add_week):
    add_week(finished / "town")
    job = build_definitions(finished).resolve_job_def("whole_market")
    assert job.execute_in_process(partition_key="town", asset_selection=[dg.AssetKey("reviews")])
    with pytest.raises(dg.Failure, match="which is stale"):
        job.execute_in_process(partition_key="town", asset_selection=[dg.AssetKey("report")])


def test_a_dump_counts_as_arrived_once_it_lies_still(write_town, add_week, tmp_path):
    (market,) = load_markets(write_town(tmp_path / "town"))
    seen, due = observe(market, None, now=0)
    add_week(tmp_path / "town")
    seen, due = observe(market, seen, now=200)
    assert not due
    assert not observe(market, seen, now=300)[1]
    partial = tmp_path / "town" / "yelp" / "more.json.part"
    partial.touch()
    assert not observe(market, seen, now=400)[1]
    partial.unlink()
    seen, due = observe(market, seen, now=400)
    assert due
    assert not observe(market, seen, now=900)[1]


def test_temporary_files_where_no_dump_is_looked_for_hold_up_no_run(write_town, tmp_path):
    (market,) = load_markets(write_town(tmp_path / "town"))
    Workspace(tmp_path / "town" / "workspace").create()
    for folder in ("workspace/spill", ".git"):
        (tmp_path / "town" / folder).mkdir()
        (tmp_path / "town" / folder / "left.tmp").touch()
    assert observe(market, observe(market, None, now=0)[0], now=200)[1]


def test_the_library_and_the_help_import_nothing_heavy():
    script = (
        "import sys, reviews_dag.cli.main\n"
        "assert not {'duckdb', 'numpy', 'pyarrow'} & sys.modules.keys()\n"
        "import pkgutil, reviews_dag.catalog as catalog\n"
        "for step in catalog.all_steps(): pkgutil.resolve_name(step.function)\n"
        "assert not {'dagster', 'torch', 'transformers'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
