"""An item's rating without what it owes to when it was reviewed, and by whom."""

import duckdb
import pandas as pd

from reviews_dag.studies.regression.coefficients import SIGNIFICANCE, Coefficients
from reviews_dag.studies.regression.linear import fit_linear

# Logarithms, because most of the change comes early.
_POSITION_TERMS = ("log_time", "log_time2", "log_order", "log_order2")


def create_adjustment_terms(db: duckdb.DuckDBPyConnection, rows: pd.DataFrame) -> None:
    """A view of the terms for all of `sequence`, held to the range of the rows to be fitted."""
    usual_user = rows["revavg_u"].mean() if rows["revavg_u"].notna().any() else 0
    db.execute(f"""
        CREATE OR REPLACE TEMP VIEW adjustment_terms AS
        SELECT portal, item_id, item, item_reviews, tie_break, rating,
            ln(1 + least(time, {rows["time"].max()})) AS log_time, log_time ** 2 AS log_time2,
            ln(least("order", {rows["order"].max()})) AS log_order, log_order ** 2 AS log_order2,
            coalesce(revavg_u, {usual_user}) AS revavg_u
        FROM sequence
    """)


def fit_adjustment(db: duckdb.DuckDBPyConnection, rows: pd.DataFrame) -> Coefficients:
    """Compare each of these items only with itself, so that its quality is not adjusted away."""
    terms = db.execute(
        f"""SELECT item, rating::DOUBLE AS rating, {", ".join(_POSITION_TERMS)}, revavg_u
        FROM adjustment_terms WHERE item_reviews >= ? AND item <= ? ORDER BY item, tie_break""",
        [int(rows["item_reviews"].min()), int(rows["item"].max())],
    ).df()
    items = terms.pop("item")
    centred = terms - terms.groupby(items).transform("mean")
    outcome = centred.pop("rating")
    varying = {name: column for name, column in centred.items() if column.abs().max() > 1e-9}
    return fit_linear(outcome, varying, clusters=items).coefficients


def adjusted_ratings(db: duckdb.DuckDBPyConnection, fit: Coefficients) -> duckdb.DuckDBPyRelation:
    """Every item's rating, less the effects that are significant."""
    return db.sql(f"""
        WITH by_item AS (
            SELECT portal, item_id, count(*) AS reviews, round(avg(rating), 6) AS mean_rating,
                avg({_effect(fit, _POSITION_TERMS)}) AS of_position,
                avg({_effect(fit, ("revavg_u",))}) AS of_reviewer
            FROM adjustment_terms GROUP BY portal, item_id
        ), usual AS (
            SELECT weighted_avg(of_position, reviews) AS usual_position,
                weighted_avg(of_reviewer, reviews) AS usual_reviewer
            FROM by_item
        )
        SELECT portal, item_id, reviews, mean_rating,
            round(of_position - usual_position, 6) AS position_effect,
            round(of_reviewer - usual_reviewer, 6) AS reviewer_effect,
            least(5, greatest(
                mean_rating - position_effect - reviewer_effect, least(1, mean_rating)
            )) AS adjusted_rating
        FROM by_item, usual ORDER BY portal, item_id
    """)


def _effect(fit: Coefficients, terms: tuple[str, ...]) -> str:
    fitted = [term for term in terms if term in fit.terms]
    p_value = fit.joint_p_value(fitted) if fitted else None
    if p_value is None or p_value >= SIGNIFICANCE:
        return "0::DOUBLE"
    return " + ".join(f"({fit[term].estimate:.17e}) * {term}" for term in fitted)
