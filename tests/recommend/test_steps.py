"""The train and evaluate steps on tables of every shape, with their checks."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from reviews_dag.config import Market
from reviews_dag.contracts import Folder
from reviews_dag.errors import CheckFailedError
from reviews_dag.evaluate.steps import STEPS as EVALUATE_STEPS
from reviews_dag.evaluate.tables import NOT_WORSE
from reviews_dag.train.recommender import load_recommender
from reviews_dag.train.settings import ModelSettings
from reviews_dag.train.steps import STEPS as TRAIN_STEPS

TUNE, TRAIN, EVALUATE, SERVE, SCORECARDS = STEPS = (*TRAIN_STEPS, *EVALUATE_STEPS)
UNTUNED = {"model_settings": pa.Table.from_pylist(ModelSettings().rows())}


@pytest.fixture
def inputs(tables):
    """The steps' input tables, after some SQL statements have changed them."""

    def changed(*statements):
        db = duckdb.connect()
        for name in ("items", "reviews", "item_attributes", "mentions", "vocabulary"):
            db.from_arrow(getattr(tables, name)).to_table(name)
        db.execute("""
            CREATE TABLE profile AS SELECT 'yelp' AS primary_portal;
            CREATE TABLE entities AS SELECT portal, item_id, item_id AS entity_id FROM items;
            CREATE TABLE extracted_sentences AS SELECT portal, review_id, sentence_index,
                polarity AS sentiment, 0.5 AS score FROM mentions LIMIT 0""")
        for statement in statements:
            db.execute(statement)
        db.execute("DELETE FROM mentions WHERE review_id NOT IN (SELECT review_id FROM reviews)")
        return {
            name: db.table(name).to_arrow_table() for (name,) in db.sql("SHOW TABLES").fetchall()
        }

    return changed


@pytest.fixture
def run_steps(run_step):
    """Runs steps in a row; gives every table and folder, and the builds by step."""

    def run(steps, known, market=None, previous=None):
        known, builds = dict(known), {}
        for step in steps:
            build = builds[step] = run_step(step, known, market, previous and previous.get(step))
            for output in step.outputs:
                known[output.name] = (
                    build.folder(output)
                    if isinstance(output, Folder)
                    else build.db.table(output.name).to_arrow_table()
                )
        return known, builds

    return run


def first(count):
    kept = f"SELECT review_id FROM reviews ORDER BY split_group LIMIT {count}"
    return f"DELETE FROM reviews WHERE review_id NOT IN ({kept})"


@pytest.mark.parametrize(
    ("changes", "notes", "has_lists"),
    [
        ([first(0)], ["no ratings"], False),
        ([first(1)], ["too few ratings to hold"], False),
        ([first(40), "UPDATE reviews SET user_id = NULL"], ["to tune", "names its user"], False),
        (
            [
                first(250),
                "UPDATE reviews SET text = NULL, reviewed_at = NULL, time_split = NULL",
                "DELETE FROM mentions",
            ],
            ["No review mentions", "too few dates"],
            True,
        ),
        ([first(250), "UPDATE reviews SET user_id = review_id, rating = 5"], ["returning"], True),
    ],
    ids=["no reviews", "one", "forty without users", "no text or dates", "no repeat users"],
)
def test_a_market_that_lacks_something_runs_and_says_so(
    inputs, run_steps, changes, notes, has_lists
):
    known, builds = run_steps(STEPS, inputs(*changes))
    said = " ".join(note for build in builds.values() for note in build.notes)
    assert all(note in said for note in notes)
    assert (len(known["recommendations"]) > 0) == has_lists


def test_biases_are_served_where_the_stack_does_not_beat_them(inputs, run_steps):
    def served(stack_error):
        errors = {"validation_rmse": str(stack_error), "biases_validation_rmse": "0.9"}
        rows = [
            row | {"value": errors.get(row["setting"], row["value"])}
            for row in ModelSettings().rows()
        ]
        settings = {"model_settings": pa.Table.from_pylist(rows)}
        known, builds = run_steps([TRAIN], inputs(first(200)) | settings)
        return load_recommender(known["trained_model"]).default, builds[TRAIN].findings[0]

    model, finding = served(0.91)
    assert model == "biases" and "did no better" in finding
    assert served(0.89)[0] == "stack"


def test_a_clearly_worse_model_fails_its_check_unless_that_is_allowed(inputs, run_steps):
    undated = f"{first(2000)}; UPDATE reviews SET time_split = NULL"
    _, published = run_steps([TRAIN, EVALUATE], inputs(undated) | UNTUNED)
    grown = inputs(undated, "DELETE FROM reviews WHERE hash(review_id) % 20 = 0") | UNTUNED
    _, builds = run_steps([TRAIN, EVALUATE], grown, previous=published)
    assert builds[EVALUATE].verdicts["test_predictions", NOT_WORSE][0]

    garbled = inputs(undated, "UPDATE reviews SET rating = 6 - rating WHERE split = 'train'")
    known, _ = run_steps([TRAIN], garbled | UNTUNED)
    with pytest.raises(CheckFailedError, match="for the last published model"):
        run_steps([EVALUATE], known, previous=published)
    lenient = Market(name="test", evaluate={"tolerated_worsening": 10})
    run_steps([EVALUATE], known, lenient, previous=published)


def test_a_linked_portals_reviews_count_towards_the_profile(inputs, run_steps, tables):
    item = tables.items["item_id"][0].as_py()
    known = inputs(
        first(300),
        "INSERT INTO items (portal, item_id) VALUES ('other', 'twin')",
        f"INSERT INTO entities VALUES ('other', 'twin', '{item}')",
        "INSERT INTO vocabulary BY NAME SELECT 'aspect' AS kind, 'kelp' AS aspect, 'food' AS "
        "category, true AS user_controls, true AS management_controls",
        "INSERT INTO reviews BY NAME SELECT 'other' AS portal, 'r' || range AS review_id, "
        "'twin' AS item_id, 5 AS rating, 'Fine kelp.' AS text FROM range(9)",
        "INSERT INTO mentions BY NAME SELECT portal, review_id, 'aspect' AS kind, 'kelp' AS term, "
        "'kelp' AS aspect, 'positive' AS polarity, 0 AS sentence_start, 10 AS sentence_end "
        "FROM reviews WHERE portal = 'other'",
    )
    known, _ = run_steps([TRAIN, SERVE, SCORECARDS], known | UNTUNED)
    served = load_recommender(known["served_model"])
    kelp = served.index.items([item])[0], served.index.aspects.index("kelp")
    assert served.models.members.profiles.positive[kelp] == 9
    scorecards, quotes = (known[name].to_pandas() for name in ("item_scorecards", "aspect_quotes"))
    assert scorecards.query("aspect == 'kelp'")[["item_id", "positive"]].values.tolist() == [
        [item, 9]
    ]
    assert set(quotes.query("aspect == 'kelp'").portal) == {"other"}


def test_a_duplicate_listing_is_not_offered_beside_or_after_its_twin(inputs, run_steps):
    given = inputs(first(900))
    reviews = given["reviews"].to_pandas()
    main, twin = reviews.item_id.value_counts().index[[0, 3]]
    merge = f"UPDATE entities SET entity_id = '{main}' WHERE item_id = '{twin}'"
    known, _ = run_steps([TRAIN, SERVE], inputs(first(900), merge) | UNTUNED)
    lists = known["recommendations"].to_pandas()
    offered = set(lists.user_id[lists.item_id == main])
    assert offered and not offered & set(reviews.user_id[reviews.item_id == twin])
    assert twin not in set(lists.item_id)


def test_the_order_of_rows_changes_nothing(inputs, run_steps):
    known = inputs(first(600)) | UNTUNED
    random = np.random.default_rng(0)
    shuffled = {name: table.take(random.permutation(len(table))) for name, table in known.items()}
    results = [run_steps([TRAIN, SERVE, SCORECARDS], given)[0] for given in (known, shuffled)]
    for name in ("recommendations", "item_standings", "item_scorecards", "aspect_quotes"):
        assert len(results[0][name]) and results[0][name] == results[1][name]
