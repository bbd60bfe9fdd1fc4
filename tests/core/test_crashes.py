"""Whatever happens to a run, readers see the last good results and the next run finishes."""

import multiprocessing
import random
import shutil
import subprocess
import time

import pytest

from reviews_dag import pipeline
from reviews_dag.catalog import all_steps
from reviews_dag.errors import UserError
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.storage.workspace import Workspace

KILLS = 50
TABLES = ("reviews", "links", "item_attributes", "mentions", "recommendations", "estimates")


@pytest.fixture(scope="module")
def start_run():
    """Starts a run in a process that has its imports done, so that a kill lands in real work."""
    context = multiprocessing.get_context("forkserver")
    modules = [step.function.partition(":")[0] for step in all_steps()]
    libraries = ["great_expectations", "lightgbm", "recordlinkage", "spacy", "statsmodels.api"]
    context.set_forkserver_preload(["reviews_dag.pipeline", *libraries, *modules])

    def start(workspace):
        process = context.Process(target=pipeline.run, args=(workspace / "town", workspace))
        process.start()
        return process

    return start


def finish(process):
    process.join()
    assert process.exitcode == 0


@pytest.fixture
def interrupted(finished, add_week, contents, start_run, tmp_path):
    """A workspace with new dumps waiting, its tables now, and those of an undisturbed run."""
    # One core: a killed run's worker processes would otherwise outlive it for a while.
    config = '[settings]\ncores = 1\n[markets.town]\npath = "."\n'
    config += "aspects.propagation_words = 1000\nstudies.rule_sentences = 500"
    (finished / "town" / "reviews.toml").write_text(config)
    pipeline.run(finished / "town", finished)
    add_week(finished / "town")
    calm = shutil.copytree(finished, tmp_path / "calm")
    finish(start_run(calm))
    before, after = contents(finished, TABLES), contents(calm, TABLES)
    assert before != after
    return finished, before, after


def test_runs_killed_at_random_moments_lose_nothing(interrupted, contents, start_run, tmp_path):
    origin, before, after = interrupted
    moments, kills = random.Random(0), 0
    started = time.monotonic()
    finish(start_run(shutil.copytree(origin, tmp_path / "timed")))
    duration = time.monotonic() - started
    while kills < KILLS:
        workspace = shutil.copytree(origin, tmp_path / f"after_{kills}_kills", dirs_exist_ok=True)
        with Snapshot(workspace) as reader:
            # Each run resumes the last one's work, so the kills spread over all of its steps.
            for attempt in range(12):
                process = start_run(workspace)
                process.join(moments.uniform(0, duration * (0.15 + attempt / 25)))
                process.kill()
                process.join()
                if process.exitcode == 0:
                    break
                assert process.exitcode == -9
                kills += 1
                assert contents(workspace, TABLES) in (before, after)
                assert (workspace / "report" / "town" / "index.html").stat().st_size
            finish(start_run(workspace))
            assert reader.db.sql("FROM reviews ORDER BY ALL").fetchall() == before["reviews"]
        assert contents(workspace, TABLES) == after
        assert not list(workspace.rglob(".unfinished*"))


def test_two_runs_at_once_take_turns(interrupted, contents, start_run):
    workspace, _, after = interrupted
    for process in [start_run(workspace), start_run(workspace)]:
        finish(process)
    assert contents(workspace, TABLES) == after


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    yield disk if subprocess.run(mount, capture_output=True).returncode == 0 else None
    if disk.is_mount():
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_loses_nothing(interrupted, contents, small_disk, unavailable):
    if small_disk is None:
        unavailable("Mounting a small file system takes root on Linux.")
    origin, before, after = interrupted
    workspace = shutil.copytree(origin, small_disk / "workspace")
    filler = small_disk / "filler"
    for room in (0, 30_000, 100_000, 200_000):
        filler.write_bytes(b"")
        filler.write_bytes(b"x" * max(shutil.disk_usage(small_disk).free - room, 0))
        with pytest.raises(UserError, match="is full"):
            pipeline.run(workspace / "town", workspace)
        assert contents(workspace, TABLES) in (before, after)
    filler.unlink()
    pipeline.run(workspace / "town", workspace)
    assert contents(workspace, TABLES) == after
    assert not Workspace(workspace).market("town").manifest().stale_steps()
