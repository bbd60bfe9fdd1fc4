"""Compares a new model with the last published one, on the test reviews that both were scored on.

The served model has seen every review, so it cannot be scored. What is compared instead are the
predictions that its twin, fitted on training rows, made for the test rows.
"""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from reviews_dag.shared_tables import PRIMARY
from reviews_dag.train.arrays import Floats, log_losses
from reviews_dag.train.ratings import LIKE_FROM

_LEAST_REVIEWS = 30
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Comparison:
    passed: bool
    detail: str


def compare_with_previous(
    db: DuckDBPyConnection, previous: DuckDBPyRelation, tolerance: float
) -> Comparison | None:
    """Of the table `test_predictions`; None where too few reviews are shared to tell."""
    previous.create_view("previous_predictions")
    shared = db.sql(f"""
        SELECT reviews.rating AS stars, new.rating AS new_rating, new.p_like AS new_chance,
               old.rating AS old_rating, old.p_like AS old_chance
        FROM test_predictions new JOIN previous_predictions old USING (review_id, item_id)
        JOIN (FROM reviews WHERE {PRIMARY}) reviews USING (review_id, item_id)
        ORDER BY review_id
    """).fetchnumpy()
    stars = np.asarray(shared["stars"])
    if len(stars) < _LEAST_REVIEWS:
        return None
    squares = [np.asarray(shared[f"{age}_rating"] - stars) ** 2 for age in ("new", "old")]
    losses = [
        log_losses(stars >= LIKE_FROM, np.asarray(shared[f"{age}_chance"]))
        for age in ("new", "old")
    ]
    worse = _clearly_worse(squares, (1 + tolerance) ** 2) or _clearly_worse(losses, 1 + tolerance)
    detail = (
        f"On {len(stars):,} test reviews, RMSE {squares[0].mean() ** 0.5:.4f} against "
        f"{squares[1].mean() ** 0.5:.4f} for the last published model, and log loss "
        f"{losses[0].mean():.4f} against {losses[1].mean():.4f}."
    )
    if worse:
        detail += " To serve it all the same, raise `evaluate.tolerated_worsening`."
    return Comparison(not worse, detail)


def _clearly_worse(losses: list[Floats], ratio: float) -> bool:
    new, old = losses
    error = (new - old).std(ddof=1) / np.sqrt(len(new))
    return bool(new.mean() > ratio * old.mean() and (new - old).mean() > _STANDARD_ERRORS * error)
