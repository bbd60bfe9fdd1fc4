"""What every rating model promises."""

import numpy as np
import pandas as pd
import pytest

from reviews_dag.evaluate.rating_scores import score_ratings
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.models import fit_model
from reviews_dag.train.settings import MODEL_NAMES, ModelSettings, StackSettings

SETTINGS = ModelSettings(stack=StackSettings(300.0, 300.0, rating_trees=10, like_trees=10))


@pytest.fixture(scope="module", params=MODEL_NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, split):
    return fit_model(name, split[0], SETTINGS, seed=0)


def test_it_tells_likes_from_dislikes_with_honest_chances(model, split):
    _, test = split
    figures = score_ratings(test, model.predict(test.users, test.items))
    assert figures["auc"].low > 0.53
    assert figures["calibration_error"].value < 0.08


def test_the_same_seed_gives_the_same_model(name, model, split):
    train, test = split
    again = fit_model(name, train, SETTINGS, seed=0)
    np.testing.assert_array_equal(
        again.predict(test.users, test.items), model.predict(test.users, test.items)
    )


def test_a_pair_is_predicted_alike_in_any_company(model, split):
    _, test = split
    together = np.array(model.predict(test.users, test.items))
    backwards = np.array(model.predict(test.users[4::-1], test.items[4::-1]))
    np.testing.assert_allclose(backwards, together[:, 4::-1], atol=1e-4)
    assert model.predict(test.users[:0], test.items[:0]).rating.shape == (0,)


def test_strangers_get_about_the_average(model, split):
    train, _ = split
    stranger, unlisted = train.index.users(["nobody"]), train.index.items(["nothing"])
    for users, items in [
        (stranger, unlisted),
        (train.users, unlisted.repeat(len(train))),
        (stranger.repeat(len(train)), train.items),
    ]:
        rating, p_like = model.predict(users, items)
        assert rating.mean() == pytest.approx(train.stars.mean(), abs=0.4)
        assert p_like.mean() == pytest.approx(train.liked.mean(), abs=0.15)


@pytest.mark.parametrize(
    "reviews",
    [
        {"user_id": ["a"], "item_id": ["x"], "rating": [2.0]},
        {"item_id": list("xyz") * 4, "rating": [1, 3, 5] * 4},
        {"user_id": list("abcd") * 3, "item_id": list("xyz") * 4, "rating": [5] * 12},
    ],
    ids=["one rating", "no users", "all five stars"],
)
def test_the_least_data_still_gives_predictions_near_it(name, reviews):
    ratings = ratings_from_frames(pd.DataFrame(reviews))
    rating, p_like = fit_model(name, ratings, SETTINGS, 0).predict(ratings.users, ratings.items)
    assert rating.mean() == pytest.approx(ratings.stars.mean(), abs=0.5)
    assert ((p_like > 0) & (p_like < 1)).all()
