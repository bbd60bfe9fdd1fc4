"""The measures against scikit-learn, SciPy and figures worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics

from reviews_dag.advice.aspect_choice import read_chooser
from reviews_dag.evaluate.aspect_scores import score_aspect_ranking, with_mentions
from reviews_dag.evaluate.followed_advice import followed_advice
from reviews_dag.evaluate.intervals import Figure, spoken_share, with_intervals
from reviews_dag.evaluate.list_scores import score_lists
from reviews_dag.evaluate.rating_scores import score_ratings
from reviews_dag.evaluate.scoring import score_recommender
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.models import Prediction
from reviews_dag.train.options import TrainOptions
from reviews_dag.train.recommender import fit_recommender
from reviews_dag.train.settings import ModelSettings


@pytest.fixture(scope="module")
def trained(split):
    return fit_recommender(split[0], ModelSettings(), TrainOptions(model="stack"), 0)


def test_rating_measures_equal_scikit_learns(split):
    _, test = split
    random = np.random.default_rng(0)
    stars = np.clip(test.stars + random.normal(0, 1, len(test)), 1, 5)
    chance = (stars / 6).round(1)
    found = {name: f.value for name, f in score_ratings(test, Prediction(stars, chance)).items()}
    f1 = metrics.f1_score(test.stars, stars.round(), average=None)
    expected = {
        "rmse": metrics.root_mean_squared_error(test.stars, stars),
        "mae": metrics.mean_absolute_error(test.stars, stars),
        "auc": metrics.roc_auc_score(test.liked, chance),
        "log_loss": metrics.log_loss(test.liked, chance),
        "f1_macro": f1.mean(),
        **{f"f1_{star + 1}": value for star, value in enumerate(f1)},
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_half_stars_round_up_and_precision_counts_users_with_a_choice():
    reviews = {"user_id": list("aaaaabb"), "item_id": range(7), "rating": [5, 1, 4, 3.5, 5, 1, 1]}
    test = ratings_from_frames(pd.DataFrame(reviews))
    chance = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.9, 0.9])
    figures = score_ratings(test, Prediction(np.array([4.5, 1, 3.5, 4, 5, 1, 1]), chance))
    assert figures["f1_macro"].value == 1
    assert figures["precision_at_3"].value == pytest.approx(2 / 3)
    assert figures["precision_at_3"].sample_size == 1


def test_list_measures():
    lists = np.full((2, 10), -1)
    lists[0, :3], lists[1, :1] = [4, 1, 2], [4]
    liked = sparse.csr_array(np.array([[0, 1, 0, 1, 0, 0], [0, 0, 0, 0, 1, 0]], float))
    figures = score_lists(lists, liked, np.ones(6, bool))
    second = 1 / np.log2(3)
    assert figures["ndcg_at_10"].value == pytest.approx((second / (1 + second) + 1) / 2)
    assert figures["recall_at_10"].value == 0.75
    assert figures["coverage"].value == 0.5


def test_aspect_precision_is_the_share_of_the_top_that_is_mentioned(split):
    test = with_mentions(split[1])
    mentioned = test.aspects.toarray() > 0
    figures = score_aspect_ranking(test, 1.0 * mentioned)
    best_possible = np.minimum(mentioned.sum(axis=1), 3).mean() / 3
    assert figures["aspect_precision_at_3"].value == pytest.approx(best_possible)


def test_intervals_cover_the_truth_although_a_users_cases_are_alike():
    random, owners, covered = np.random.default_rng(0), np.repeat(np.arange(100), 8), 0
    for _ in range(300):
        values = random.normal(size=100)[owners] + random.normal(0, 0.3, 800)
        mean = with_intervals(lambda kept, of=values: {"mean": of[kept].mean()}, owners)["mean"]
        covered += mean.low < 0 < mean.high
    assert 0.91 < covered / 300 < 0.985


def test_followed_advice_counts_the_reviews_that_mention_the_named_aspect(trained, split, advisor):
    train, test = split[0], with_mentions(split[1])
    chooser = read_chooser(advisor.db, trained, "user")
    rows = {(row["advice"], row["model"]): row for row in followed_advice(chooser, "user", test)}

    counts = pd.DataFrame(train.aspects.toarray() > 0).groupby(train.items).sum()
    named = counts.loc[:, chooser.controlled].idxmax(axis=1)[test.items].to_numpy()
    followed = test.aspects.toarray()[np.arange(len(test)), named] > 0
    welch = stats.ttest_ind(
        1.0 * test.liked[followed], 1.0 * test.liked[~followed], equal_var=False
    )
    popular = rows["try", "most_mentioned"]
    assert popular["reviews"] == followed.sum()
    assert popular["like_share"] == pytest.approx(test.liked[followed].mean())
    assert popular["p_value"] == pytest.approx(welch.pvalue)
    average = rows["try", "average"]["like_share"]
    assert rows["avoid", "default"]["like_share"] < average < rows["try", "default"]["like_share"]


def test_a_large_market_keeps_its_stack_and_refits_what_is_beneath(trained, tables, monkeypatch):
    monkeypatch.setattr("reviews_dag.train.recommender.STACK_ROWS", 1000)
    newcomer = pd.DataFrame({"user_id": range(30), "item_id": " first by id", "rating": 1})
    reviews = pd.concat(
        [tables.reviews.to_pandas()[list(newcomer)], newcomer.astype({"user_id": str})]
    )
    ratings = ratings_from_frames(reviews, tables.items, tables.item_attributes)
    served = fit_recommender(ratings, ModelSettings(), TrainOptions(model="stack"), 0, trained)

    assert served.models.stack is trained.models.stack
    attributes = served.models.members.attributes
    np.testing.assert_array_equal(attributes[:, 1:], trained.models.members.attributes)
    errors = served.model().predict(ratings.users, ratings.items).rating - ratings.stars
    assert errors[ratings.items == 0].mean() < 2 and errors.std() < 0.9 * ratings.stars.std()


def test_planted_tastes_put_the_default_ahead_of_each_baseline(trained, split):
    figures = score_recommender(trained, split[1], seed=0)
    default = figures["default"]
    assert default["rmse_gain_over_biases"].low > 0
    assert default["ndcg_at_10"].value > figures["popularity"]["ndcg_at_10"].value
    precision = "aspect_precision_at_3"
    assert default[precision].value > figures["most_mentioned"][precision].value


def test_an_uncertain_share_is_spoken_as_its_interval():
    assert spoken_share(Figure(0.83, 0.82, 0.84, 20_000)) == "83%"
    assert spoken_share(Figure(0.85, 0.55, 1.15, 45)) == "between 55% and 100%"
