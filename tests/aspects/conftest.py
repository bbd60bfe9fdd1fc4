from types import SimpleNamespace

import duckdb
import pyarrow as pa
import pytest

from reviews_dag.aspects.steps import STEPS
from reviews_dag.config import Market
from reviews_dag.contracts import Table
from reviews_dag.language_tools.locations import find_parser

REVIEW_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("portal", "review_id", "user_id", "item_id")),
        *((name, pa.string()) for name in ("text", "split", "time_split")),
        ("rating", pa.float64()),
        ("reviewed_at", pa.timestamp("us")),
    ]
)
ASPECT_RATING_SCHEMA = pa.schema(
    [*((name, pa.string()) for name in ("portal", "review_id", "aspect")), ("rating", pa.float64())]
)


@pytest.fixture
def parser(unavailable):
    if find_parser() is None:
        unavailable("The parser is not installed; `reviews-dag setup` gets it.")


@pytest.fixture
def edits(tmp_path):
    (tmp_path / "edits").mkdir(exist_ok=True)
    return tmp_path / "edits"


@pytest.fixture
def run_stage(run_step):
    """Run the stage's steps up to an output, on reviews given as texts or as partial rows."""

    def run(reviews, until="mentions", domain="restaurants", inputs=None, **options):
        rows = [
            {"portal": "p", "review_id": f"r{n}", "user_id": f"u{n}", "item_id": "i"}
            | {"split": "train", "rating": 4.0}
            | (review if isinstance(review, dict) else {"text": review})
            for n, review in enumerate(reviews)
        ]
        items = sorted({(row["portal"], row["item_id"]) for row in rows})
        known = {
            "profile": pa.table({"domain": [domain], "primary_portal": ["p"]}),
            "reviews": pa.Table.from_pylist(rows, REVIEW_SCHEMA),
            "aspect_ratings": ASPECT_RATING_SCHEMA.empty_table(),
            "entities": pa.Table.from_pylist(
                [{"portal": portal, "item_id": item, "entity_id": item} for portal, item in items]
            ),
            **(inputs or {}),
        }
        aspects = {"extractor": "vocabulary", "propagation_words": 0, **options}
        market = Market(name="test", aspects=aspects, settings={"cores": 1})
        builds = {}
        for step in _steps_for(until):
            build = run_step(step, {name: known[name] for name in step.inputs}, market)
            builds[step.name] = build
            for output in step.outputs:
                is_table = isinstance(output, Table)
                known[output.name] = (
                    build.db.table(output.name).to_arrow_table()
                    if is_table
                    else build.folder(output)
                )
        db = duckdb.connect()
        for name, value in known.items():
            if isinstance(value, pa.Table):
                db.register(name, value)
        return SimpleNamespace(db=db, builds=builds, rows=lambda query: db.sql(query).fetchall())

    return run


def _steps_for(outputs):
    wanted, steps = set(outputs.split()), []
    for step in reversed(STEPS):
        if wanted & {output.name for output in step.outputs}:
            steps.insert(0, step)
            wanted |= set(step.inputs)
    return steps
