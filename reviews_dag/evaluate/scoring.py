"""All the figures of one recommender on one set of held-out ratings."""

import numpy as np

from reviews_dag.evaluate.aspect_scores import aspect_rankings, score_aspect_ranking, with_mentions
from reviews_dag.evaluate.intervals import Figures
from reviews_dag.evaluate.list_scores import as_matrix, by_popularity, liked_visits, score_lists
from reviews_dag.evaluate.rating_scores import score_gains, score_ratings
from reviews_dag.train.models import Prediction
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.recommender import Recommender
from reviews_dag.train.settings import MODEL_NAMES


def score_recommender(recommender: Recommender, test: Ratings, seed: int) -> dict[str, Figures]:
    """Figures by model. `default` is what is served: a rating model, the lists and the aspects."""
    predictions: dict[str, Prediction] = {
        name: recommender.model(name).predict(test.users, test.items) for name in MODEL_NAMES
    }
    constant = np.ones(len(test))
    like_share = np.clip(recommender.like_share, 0.001, 0.999)
    predictions["mean"] = Prediction(recommender.mean_rating * constant, like_share * constant)
    figures = {name: score_ratings(test, predicted) for name, predicted in predictions.items()}
    for name in figures.keys() - {"mean", "biases"}:
        figures[name] |= score_gains(test, predictions[name], predictions["biases"])
    figures["default"] = dict(figures[recommender.default])

    users, liked = liked_visits(recommender.visits.history, test, seed)
    for name, lister in (("default", recommender), ("popularity", by_popularity(recommender))):
        lists = as_matrix(lister.top_lists(users), len(users))
        figures.setdefault(name, {}).update(score_lists(lists, liked, recommender.eligible))

    talking = with_mentions(test)
    for name, scores in aspect_rankings(recommender, talking).items():
        figures.setdefault(name, {}).update(score_aspect_ranking(talking, scores))
    return figures
