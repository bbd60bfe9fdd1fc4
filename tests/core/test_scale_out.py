"""A real Dask cluster and a real S3 server, both on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import boto3
import pytest
from distributed import Client
from moto.server import ThreadedMotoServer

from reviews_dag import pipeline
from reviews_dag.errors import UserError

STAGES = ["standardize", "link", "integrate", "aspects"]


@pytest.fixture
def cluster(free_port, tmp_path):
    dask, port = Path(sys.executable).with_name("dask"), free_port()
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(subprocess.Popen([dask, *arguments], cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port), *loopback)
        workers = {
            name: start(
                "worker", address, "--name", name, "--nthreads", "1", "--no-nanny", *loopback
            )
            for name in ("first", "second")
        }
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield address, client, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    cluster, write_town, add_week, contents, eventually, tmp_path
):
    address, client, workers = cluster
    source = write_town(tmp_path / "town")
    for week in range(1, 6):
        add_week(source, week=week)
    pipeline.run(source, tmp_path / "local", STAGES)
    config = tmp_path / "reviews.toml"
    config.write_text(f'settings.dask_scheduler = "{address}"\nmarkets.town.path = "town"')
    with ThreadPoolExecutor(1) as background:
        run = background.submit(pipeline.run, config, tmp_path / "cluster", STAGES)
        busy = eventually(lambda: [w for w, tasks in client.processing().items() if tasks])
        workers[client.scheduler_info()["workers"][busy[0]]["name"]].kill()
        run.result()
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")
    finished = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
    assert len(finished) >= 2, "both standardizing and extraction ran on the cluster"


@pytest.fixture
def bucket(monkeypatch, free_port):
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    yield boto3.Session().resource("s3").create_bucket(Bucket="dumps")
    server.stop()


def test_dumps_in_s3_give_the_local_results(bucket, write_town, add_week, contents, tmp_path):
    source = write_town(tmp_path / "town")
    week = add_week(source)
    for file in source.glob("*/*"):
        bucket.upload_file(str(file), file.relative_to(tmp_path).as_posix())
    bucket.put_object(Key="township/other.json", Body=b"not ours")

    def run_both():
        pipeline.run(source, tmp_path / "local", ["standardize"])
        outcomes = pipeline.run("s3://dumps/town", tmp_path / "remote", ["standardize"])["town"]
        tables = ("items", "reviews", "rejects")
        assert contents(tmp_path / "remote", tables) == contents(tmp_path / "local", tables)
        return {outcome.work for outcome in outcomes.values()}

    assert run_both() == {"built"}
    assert run_both() == {"unchanged"}
    bucket.Object(week.relative_to(tmp_path).as_posix()).delete()
    week.unlink()
    assert "built" in run_both()
    with pytest.raises(UserError, match="is empty"):
        pipeline.run("s3://dumps/village", tmp_path / "remote")
    with pytest.raises(UserError, match="Cannot read"):
        pipeline.run("s3://absent/city", tmp_path / "remote")
