"""What a second run does, and does not do."""

import json
import shutil
import subprocess
import sys

import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews_dag import pipeline
from reviews_dag.catalog import all_steps
from reviews_dag.hashing import fingerprint
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.storage.workspace import Workspace

STAGE_OF = {step.name: step.stage for step in all_steps()}


def rerun(workspace, config=None, **options):
    if config is not None:
        (workspace / "town" / "reviews.toml").write_text(config)
    return pipeline.run(workspace / "town", workspace, **options)["town"]


def steps_that(work, outcomes):
    return {name for name, outcome in outcomes.items() if outcome.work == work}


def test_nothing_new_means_no_work_even_in_a_moved_workspace(finished):
    assert not steps_that("built", rerun(finished))
    with duckdb.connect(finished / "reviews.duckdb", read_only=True) as db:
        [(sql,)] = db.sql("SELECT sql FROM duckdb_views() WHERE view_name = 'reviews'").fetchall()
    assert str(finished) in sql


def test_a_changed_option_redoes_only_what_depends_on_it(finished):
    outcomes = rerun(finished, '[markets.town]\npath = "."\nfresh_within_days = 1')
    assert {STAGE_OF[name] for name in steps_that("built", outcomes)} == {"report"}
    (freshness,) = [c for c in outcomes["check_health"].result.checks if c.name == "freshness"]
    assert not freshness.passed


def test_new_reviews_leave_links_dumps_and_edits_alone_and_nothing_piles_up(finished, add_week):
    folder = Workspace(finished).market("town")
    folder.edits.mkdir()
    (folder.edits / "notes.txt").write_text("mine")
    add_week(finished / "town")
    theirs = fingerprint(finished / "town", folder.edits)
    stages = {STAGE_OF[name] for name in steps_that("built", rerun(finished))}
    assert {"standardize", "aspects", "evaluate", "report"} <= stages
    assert "link" not in stages
    assert fingerprint(finished / "town", folder.edits) == theirs
    assert len(list(folder.path.glob("store/*/*"))) == len(all_steps())
    assert len(list(folder.path.glob("versions/*"))) == 1
    assert not list(finished.rglob(".unfinished*"))


def test_a_partial_run_marks_later_results_stale_with_their_date(cli, finished, add_week):
    add_week(finished / "town")
    rerun(finished, stages=["standardize"])
    assert "Stale" not in cli("sql", "FROM reviews", "--workspace", finished).stderr
    warning = cli("sql", "FROM recommendations", "--workspace", finished).stderr
    assert "Stale: recommendations of town" in warning
    assert "UTC" in warning
    assert "stale" in cli("status", "--workspace", finished).stdout


def test_slow_steps_wait_on_a_large_market_and_show_their_age(cli, finished, add_week):
    add_week(finished / "town", reviews=3)
    config = '[settings]\nslow_steps_from_reviews = 100\n{}\n[markets.town]\npath = "."'
    outcomes = rerun(finished, config.format(""))
    assert not steps_that("built", outcomes) & {step.name for step in all_steps() if step.slow}
    assert steps_that("kept", outcomes)
    status = cli("status", "--workspace", finished).stdout
    assert "from older data" in status
    assert "stale" not in status
    assert not steps_that("kept", rerun(finished, config.format("slow_steps_every_days = 0")))
    changed = rerun(finished, config.format("") + '\naspects.extractor = "vocabulary"')
    assert changed["tune_models"].work == "built", "an upstream option does not wait"


def test_drift_is_flagged_against_the_last_good_run(finished):
    shutil.rmtree(finished / "town" / "tripadvisor")
    file = max((finished / "town" / "yelp").iterdir(), key=lambda path: path.stat().st_size)
    records = sorted(map(json.loads, file.read_text().splitlines()), key=lambda r: r["date"])
    file.write_text("\n".join(json.dumps(r | {"stars": 1, "text": "Hm."}) for r in records[:100]))
    checks = rerun(finished)["check_health"].result.checks
    failed = {check.name for check in checks if not check.passed}
    assert failed == {"freshness", "volume", "rating_mix", "link_rate", "mention_rate"}


def test_open_readers_keep_their_version_through_later_runs(finished, add_week):
    rerun(finished)
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=True)\n"
        "for line in sys.stdin: print(db.sql('FROM reviews').shape, flush=True)"
    )
    command = [sys.executable, "-c", script, finished / "reviews.duckdb"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as notebook:

        def notebook_count():
            notebook.stdin.write("\n")
            return notebook.stdout.readline()

        first = notebook_count()
        add_week(finished / "town", week=1)
        rerun(finished, stages=["standardize"])
        with Snapshot(finished) as snapshot:
            for week in (2, 3):
                add_week(finished / "town", week=week)
                rerun(finished, stages=["standardize"])
            assert len(snapshot.table("reviews")) == len(Snapshot(finished).table("reviews")) - 40
        assert notebook_count() == first != ""
    rerun(finished, stages=["standardize"])
    assert len(list(finished.glob("markets/town/versions/*"))) == 1


CHANGES = st.tuples(
    st.sampled_from(["add", "edit", "delete", "remove", "copy"]), st.integers(0, 99)
)


def apply(change, number, folder, add_week):
    weeks = sorted((folder / "yelp").glob("reviews_week_*"))
    if change == "add" or not weeks:
        add_week(folder, reviews=8, week=number + 1)
        return
    file = weeks[number % len(weeks)]
    lines = file.read_text().splitlines()
    if change == "remove":
        file.unlink()
    elif change == "copy":
        shutil.copyfile(file, file.with_stem(file.stem + "_copy"))
    else:
        record = json.loads(lines.pop(number % len(lines)))
        edited = [json.dumps(record | {"text": f"The soup was cold for {number} days."})]
        file.write_text("\n".join(lines + (edited if change == "edit" else [])) + "\n")


@settings(max_examples=4)
@given(changes=st.lists(CHANGES, min_size=3, max_size=5))
def test_any_series_of_runs_equals_one_fresh_run(
    tmp_path_factory, write_town, add_week, contents, changes
):
    root = tmp_path_factory.mktemp("series")
    source = write_town(root / "town")
    stages = ["standardize", "link", "integrate", "aspects"]
    for change, number in changes:
        apply(change, number, source, add_week)
        pipeline.run(source, root / "nightly", stages)
    pipeline.run(source, root / "fresh", stages)
    assert contents(root / "nightly") == contents(root / "fresh")
