import itertools
import os
import pkgutil

import pytest
from hypothesis import settings

from benchmarks.measure import data_folder
from reviews_dag.build import Build
from reviews_dag.config import Market
from reviews_dag.engine.execution import require_passed
from reviews_dag.quality.verification import verify
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.views import connect

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def unavailable():
    """Call with the reason when a test lacks something: it skips for outsiders and fails in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared_data(unavailable):
    if not data_folder().is_dir():
        unavailable("The research data is not here; point REVIEWS_DAG_DATA at it.")
    return data_folder()


@pytest.fixture
def run_step(tmp_path):
    """Run a step on Arrow tables (or folders) and check it; read its outputs from `build.db`.

    Calls within one test share the step's cache and `tmp_path / "edits"`.
    """
    numbers = itertools.count()

    def run(step, inputs, market=None, previous=None):
        market = market or Market(name="test")
        root = tmp_path / f"build{next(numbers)}"
        cache = tmp_path / "cache" / step.name
        for folder in (root / "out", root / "scratch", cache):
            folder.mkdir(parents=True, exist_ok=True)
        db = connect(market.settings, root / "spill")
        folders = {}
        for name, value in inputs.items():
            folders[name] = value if isinstance(value, os.PathLike) else root / name
            if folders[name] is not value:
                folders[name].mkdir()
                db.from_arrow(value).create(name)
                db.table(name).write_parquet(str(folders[name] / "000000.parquet"))
        build = Build(
            step=step,
            market=market,
            db=db,
            edits=tmp_path / "edits",
            cache=cache,
            scratch=root / "scratch",
            destination=root / "out",
            upstream=Manifest(market=market.name),
            input_folders=folders,
            published_folders={p.name: p for p in previous.destination.iterdir()}
            if previous
            else {},
        )
        pkgutil.resolve_name(step.function)(build)
        require_passed(market.name, verify(build)[1])
        return build

    return run
