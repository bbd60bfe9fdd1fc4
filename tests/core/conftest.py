import csv
import io
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviews_dag import pipeline
from reviews_dag.cli.main import program
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.synthetic import dumps
from reviews_dag.synthetic.market import SyntheticMarket


@pytest.fixture(scope="session")
def town():
    return SyntheticMarket(items=12, users=40, reviews=300, small_talk=0)


@pytest.fixture(scope="session")
def write_town(town):
    def write(folder):
        dumps.write_yelp(folder / "yelp", town)
        dumps.write_tripadvisor(folder / "tripadvisor", town, 40)
        return folder

    return write


@pytest.fixture(scope="session")
def _finished_once(tmp_path_factory, write_town):
    workspace = tmp_path_factory.mktemp("finished")
    pipeline.run(write_town(workspace / "town"), workspace)
    return workspace


@pytest.fixture
def finished(_finished_once, tmp_path):
    """A workspace after one whole run of the market `town`, whose dumps lie inside it."""
    return shutil.copytree(_finished_once, tmp_path / "workspace")


@pytest.fixture(scope="session")
def add_week(town):
    def add(market_folder, reviews=20, week=1):
        dumps.write_new_reviews(market_folder / "yelp", town, reviews, week)
        return market_folder / "yelp" / f"reviews_week_{week}.json"

    return add


@pytest.fixture(scope="session")
def cli():
    def invoke(*arguments, ok=True):
        result = CliRunner().invoke(program, [str(argument) for argument in arguments])
        assert (result.exit_code == 0) == ok, result.output
        assert "Traceback" not in result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def query(cli):
    def rows(workspace, sql):
        return list(csv.DictReader(io.StringIO(cli("sql", sql, "--workspace", workspace).stdout)))

    return rows


@pytest.fixture(scope="session")
def contents():
    """Every row of some tables of a workspace, in a fixed order."""

    def read(workspace, tables=("items", "reviews", "rejects", "item_attributes", "mentions")):
        with Snapshot(workspace) as snapshot:
            return {t: snapshot.db.sql(f"FROM {t} ORDER BY ALL").fetchall() for t in tables}

    return read


@pytest.fixture(scope="session")
def program_path():
    return Path(sys.executable).with_name("reviews-dag")


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=240):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.2)
        return value

    return wait
