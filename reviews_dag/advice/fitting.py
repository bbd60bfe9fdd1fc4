"""Tunes and fits the whole recommender on DataFrames, with no workspace."""

from typing import Any

from reviews_dag.advice import scorecards
from reviews_dag.advice.advisor import Advisor
from reviews_dag.advice.quotes import choose_quotes
from reviews_dag.train.frames import frames_database
from reviews_dag.train.options import TrainOptions
from reviews_dag.train.reading import ALL_ROWS, read_ratings
from reviews_dag.train.recommender import fit_recommender
from reviews_dag.train.tuning import tune


def fit_advisor(
    reviews: Any,
    items: Any = None,
    attributes: Any = None,
    mentions: Any = None,
    vocabulary: Any = None,
    options: TrainOptions | None = None,
    seed: int = 0,
) -> Advisor:
    """The frames, pandas or Arrow, have columns of the tables of the same names. Reviews need
    `item_id` and `rating`, and `user_id` for anything personal. Aspect advice needs mentions
    (`review_id`, `aspect`, `polarity`), and quotes need their sentence offsets and the texts.

        fit_advisor(pd.read_csv("ratings.csv")).recommend("42")
    """
    db = frames_database(reviews, items, attributes, mentions, vocabulary)
    ratings = read_ratings(db, ALL_ROWS)
    recommender = fit_recommender(ratings, tune(ratings, seed), options or TrainOptions(), seed)
    scorecards.prepare(db, recommender)
    db.execute(f"CREATE TABLE item_standings AS {scorecards.STANDINGS}")
    db.execute(f"CREATE TABLE item_scorecards AS {scorecards.SCORECARDS}")
    db.execute(f"CREATE TABLE aspect_quotes AS {choose_quotes(db)}")
    return Advisor(recommender, db)
