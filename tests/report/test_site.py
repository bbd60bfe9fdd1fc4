import itertools
import os
import re
import shutil
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from reviews_dag import pipeline
from reviews_dag.cli.report import report
from reviews_dag.errors import UserError
from reviews_dag.report.rendering import day
from reviews_dag.report.site import publish_site
from reviews_dag.storage.manifest import Manifest, OutputRecord, StepResult
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.storage.workspace import Workspace
from reviews_dag.synthetic.dumps import write_amazon, write_new_reviews
from reviews_dag.synthetic.market import SyntheticMarket

LAPTOPS = SyntheticMarket(items=14, users=90, reviews=100, domain="laptops")


def pages(workspace):
    files = sorted(path for path in (workspace / "report").rglob("*") if path.is_file())
    return {
        file.relative_to(workspace / "report").as_posix(): file.read_text(encoding="utf-8")
        for file in files
    }


def test_no_page_holds_a_reviewers_name_or_id(laptops, planted_name):
    with Snapshot(laptops / "workspace") as market:
        for table, column in (("rejects", "raw"), ("recommendations", "user_id")):
            assert planted_name in " ".join(market.table(table)[column].to_pylist())
    published = pages(laptops / "workspace")
    assert list(published) == ["index.html", "laptops/index.html"]
    for word in planted_name.lower().split():
        assert word not in "".join(published.values()).lower()


def test_a_partial_run_marks_the_report_stale_with_its_date(laptops, tmp_path):
    assert "Stale" not in "".join(pages(laptops / "workspace").values())
    workspace = shutil.copytree(laptops / "workspace", tmp_path / "workspace")
    built = day(Workspace(workspace).market("laptops").manifest().steps["write_report"].built_at)
    added = write_new_reviews(laptops / "dumps" / "amazon", LAPTOPS, 10).path
    try:
        pipeline.run(laptops / "reviews.toml", workspace, ["standardize"])
    finally:
        added.unlink()
    published = pages(workspace)
    assert f"Stale:</strong> this report dates from {built}" in published["laptops/index.html"]
    assert "Recommendation quality: not yet redone" in published["laptops/index.html"]
    assert f"dates from {built}; the data has changed since" in published["index.html"]


def test_a_market_without_a_report_is_listed_but_not_linked(tmp_path):
    write_amazon(tmp_path / "shop", LAPTOPS)
    pipeline.run(tmp_path / "shop", tmp_path / "workspace", ["standardize"])
    index = pages(tmp_path / "workspace")["index.html"]
    assert "No report yet" in index
    assert re.findall(r'href="(.*index.html)"', index) == ["../data_docs/shop/index.html"]


def publish_edition(workspace, edition):
    """Publishes a manifest whose report is a page that names its folder of shards."""
    output = OutputRecord(description="", version=edition, rows=None, files=[])
    result = StepResult(
        step="write_report", stage="report", fingerprint=edition, lineage="",
        built_at=datetime(2024, 5, 1, tzinfo=UTC), seconds=0, peak_memory_mb=0, review_count=0,
        inputs={}, outputs={"report": output}, checks=[], notes=[], findings=[], figures={},
        charts=[],
    )  # fmt: skip
    market = workspace.market("shop")
    shards = market.path / result.folder / "report" / f"items-{edition}"
    shards.mkdir(parents=True)
    (shards / "1.js").write_text(edition)
    (shards.parent / "index.html").write_text(shards.name)
    manifest = Manifest(market="shop", steps={result.step: result}, confirmed={result.step: {}})
    market.manifest_file.write_text(manifest.model_dump_json())


def test_a_page_has_its_shards_wherever_publishing_stops(tmp_path, monkeypatch):
    for moment in itertools.count():
        workspace = Workspace(tmp_path / str(moment))
        publish_edition(workspace, "old")
        publish_site(workspace)
        publish_edition(workspace, "new")
        calls = itertools.count()

        def stopping(operation, calls=calls, moment=moment):
            def call(*arguments, **options):
                if next(calls) >= moment:
                    raise KeyboardInterrupt
                return operation(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("replace", "rename", "link", "unlink", "rmdir"):
                patch.setattr(os, name, stopping(getattr(os, name)))
            try:
                publish_site(workspace)
                break
            except KeyboardInterrupt:
                pass
        left = pages(workspace.root)
        assert f"shop/{left['shop/index.html']}/1.js" in left
        publish_site(workspace)
        assert list(pages(workspace.root)) == [
            "index.html",
            "shop/index.html",
            "shop/items-new/1.js",
        ]
    assert moment > 4


def test_the_command_opens_the_page_or_says_how_to_get_one(laptops, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    arguments = ["--workspace", str(laptops / "workspace"), "--market", "laptops"]
    result = CliRunner().invoke(report, arguments)
    page = laptops / "workspace" / "report" / "laptops" / "index.html"
    assert (result.stdout, opened) == (f"{page}\n", [page.as_uri()])
    assert "No browser was found" in result.stderr
    with pytest.raises(UserError, match="reviews-dag run"):
        CliRunner().invoke(report, ["--workspace", str(tmp_path)], catch_exceptions=False)
