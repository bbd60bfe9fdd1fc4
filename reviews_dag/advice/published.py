"""Predictions and advice from a workspace.

with Snapshot("workspace", "restaurants") as market:
    for item in recommend(market, "some-user-id", city="Chicago").items:
        print(item.name, [advice.aspect for advice in item.try_aspects])
"""

from typing import Any

import pyarrow as pa

from reviews_dag.advice.advisor import Advisor
from reviews_dag.advice.answers import ManagerAdvice, Recommendations
from reviews_dag.errors import UserError
from reviews_dag.storage.snapshot import Snapshot
from reviews_dag.train.recommender import LIST_LENGTH, load_recommender


def open_advisor(snapshot: Snapshot) -> Advisor:
    """The served model of a market, for many questions in a row."""
    recommender = load_recommender(snapshot.folder("served_model"))
    if recommender is None:
        raise UserError(f"Market {snapshot.market} has no ratings, so no model could be fitted.")
    snapshot.require("item_scorecards")
    return Advisor(recommender, snapshot.db)


def predict(snapshot: Snapshot, pairs: Any, model: str | None = None) -> pa.Table:
    """`rating` and `p_like` for each row of a table with `user_id` and `item_id`, in order."""
    return open_advisor(snapshot).predict(pairs, model)


def recommend(
    snapshot: Snapshot, user: str, count: int = LIST_LENGTH, **options: Any
) -> Recommendations:
    """A user's top list; the options are those of `Advisor.recommend`."""
    return open_advisor(snapshot).recommend(user, count, **options)


def advise(
    snapshot: Snapshot, item: str, user: str | None = None, model: str | None = None
) -> ManagerAdvice:
    """An item's strengths, weaknesses and standing; with `user`, what to offer that guest."""
    return open_advisor(snapshot).advise(item, user, model)
