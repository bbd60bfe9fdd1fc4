import duckdb
import pyarrow as pa
import pytest

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.integrate.steps import COMPLETE_ITEMS, LIST_RATERS, MATCH_ATTRIBUTES
from reviews_dag.integrate.tables import ADDED_ATTRIBUTES


@pytest.fixture
def inputs(cells, links, restaurants, run_step):
    attributes = cells(a=restaurants[["style"]], b=restaurants[["style", "alcohol"]][:400])
    attributes = attributes.append_column("origin", pa.repeat("source", len(attributes)))
    items = duckdb.sql(
        "SELECT DISTINCT portal, item_id, 'Place' AS name, NULL::DOUBLE AS latitude, "
        "NULL::DOUBLE AS longitude FROM attributes"
    ).to_arrow_table()
    tables = {"items": items, "source_attributes": attributes, "links": links(300)}
    matches = run_step(MATCH_ATTRIBUTES, tables).db.sql("FROM attribute_matches").to_arrow_table()
    raters = pa.table({"portal": ["a", "a"], "user_id": ["u", "u"], "item_id": ["0", "500"]})
    return {**tables, "attribute_matches": matches, "imputation_raters": raters}


def test_items_are_extended_then_imputed(run_step, inputs):
    build = run_step(COMPLETE_ITEMS, inputs)
    query = """SELECT * EXCLUDE (portal, attribute) FROM completeness
        WHERE attribute = 'alcohol' ORDER BY portal"""
    assert build.db.sql(query).fetchall() == [(600, 0, 300, 300, 0, 1), (400, 400, 0, 0, 1, 1)]
    assert build.figures == {"Completeness before": "70%", "Completeness after": "100%"}
    query = "SELECT model, value FROM integrate_metrics WHERE metric = 'imputation_share_wrong'"
    wrong = dict(build.db.sql(query).fetchall())
    assert wrong["default"] <= wrong["knn_imputer"] < wrong["mean_mode"]


def test_a_misspelt_attribute_in_the_options_is_an_error(run_step, inputs):
    market = Market(name="test", integrate={"imputation_by_attribute": {"alkohol": "none"}})
    with pytest.raises(UserError, match="alkohol"):
        run_step(COMPLETE_ITEMS, inputs, market)


def test_no_test_review_reaches_the_imputation(run_step):
    reviews = pa.table(
        {
            "portal": ["a"] * 4,
            "user_id": ["u"] * 4,
            "item_id": list("wxyz"),
            "split": ["train", "train", "test", "train"],
            "time_split": ["train", None, "train", "test"],
        }
    )
    build = run_step(LIST_RATERS, {"reviews": reviews})
    assert build.db.sql("SELECT item_id FROM imputation_raters").fetchall() == [("w",), ("x",)]


def test_the_check_catches_an_overwritten_value(cells):
    db = duckdb.connect()
    db.register("source_attributes", cells(a={"wifi": ["free", None]}))
    db.register("added_attributes", cells(a={"wifi": ["no", "no"]}))
    assert db.sql(ADDED_ATTRIBUTES.rules[0].offenders).fetchall() == [("a", "0", "wifi", "no")]
