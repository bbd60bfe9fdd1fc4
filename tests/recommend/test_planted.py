"""Data drawn from each model's own equations: fitting has to find what was planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from reviews_dag.train.arrays import sigmoid
from reviews_dag.train.biases import fit_biases
from reviews_dag.train.cbmf import fit_cbmf
from reviews_dag.train.frames import ratings_from_frames
from reviews_dag.train.ratings import NEGATIVE, POSITIVE
from reviews_dag.train.settings import BiasSettings, CbmfSettings, SulmSettings
from reviews_dag.train.sulm import fit_sulm
from reviews_dag.train.tuning import tune

USERS, ITEMS = 150, 100


def correlation(found, planted):
    return np.corrcoef(np.ravel(found), np.ravel(planted))[0, 1]


@pytest.fixture(scope="module")
def grid():
    """Every user with every item; the stars are for each test to plant."""
    users, items = np.divmod(np.arange(USERS * ITEMS), ITEMS)
    ids = {"user_id": users + 1000, "item_id": items + 1000}
    return ratings_from_frames(pd.DataFrame(ids | {"rating": 3}))


def test_biases_are_recovered_and_their_penalties_tuned_to_their_spread(grid):
    random = np.random.default_rng(0)
    user, item = random.normal(0, 0.5, USERS), random.normal(0, 0.12, ITEMS)
    stars = 3 + user[grid.users] + item[grid.items] + random.normal(0, 0.5, len(grid))
    ratings = replace(grid, stars=stars)
    found = fit_biases(ratings, BiasSettings())
    assert correlation(found.user[:-1], user) > 0.98
    assert correlation(found.item[:-1], item) > 0.9

    tuned = tune(ratings.take(random.random(len(grid)) < 0.1), 0, ["biases"]).biases
    assert tuned.user_penalty <= 2 and tuned.item_penalty >= 8


@pytest.mark.parametrize("biases", [None, BiasSettings(1.0, 500.0)], ids=["published", "biases"])
def test_cbmf_predicts_unrated_items_from_planted_attribute_vectors(grid, biases):
    random = np.random.default_rng(0)
    has = np.column_stack([np.ones(ITEMS), random.random((ITEMS, 8)) < 0.4])
    user = np.column_stack([np.ones(USERS), random.normal(0, 0.6, (USERS, 2))])
    attribute = random.normal(0, 0.3, (9, 3))
    attribute[0, 0] = 3
    truth = (user @ (has @ attribute).T)[grid.users, grid.items]
    items, values = np.nonzero(has)
    attributes = pd.DataFrame({"item_id": items + 1000, "attribute": "tag", "value": values})
    attributes["value"] = "tag " + attributes["value"].astype(str)
    ratings = replace(grid, stars=truth + random.normal(0, 0.3, len(grid)))
    unrated = grid.items >= 80
    seen = ratings.with_attributes(attributes).take(~unrated)
    settings = CbmfSettings(3, 0.3, 0.3, attribute_bias_penalty=1.0, sweeps=20)
    found = fit_cbmf(seen, settings, 0, biases).score(grid.users[unrated], grid.items[unrated])
    assert np.std(truth) > 0.5
    assert np.sqrt(np.mean((found - truth[unrated]) ** 2)) < 0.12


def test_sulm_recovers_sentiments_and_weights(grid):
    random = np.random.default_rng(0)
    weights = np.array([1.2, 0.8, 0.4, 0.0])
    user_bias, item_bias = random.normal(0, 0.7, (USERS, 4)), random.normal(0, 1, (ITEMS, 4))
    user, item = random.normal(0, 1, (USERS, 4)), random.normal(0, 1, (ITEMS, 4))
    additive = 0.5 + user_bias[grid.users] + item_bias[grid.items]
    sentiments = additive + user[grid.users] * item[grid.items]
    liked = random.random(len(grid)) < sigmoid(sentiments @ weights - 1)
    marks = np.where(random.random(sentiments.shape) < sigmoid(sentiments), POSITIVE, NEGATIVE)
    ratings = replace(
        grid,
        index=replace(grid.index, aspects=tuple("abcd")),
        stars=np.where(liked, 5.0, 1.0),
        aspects=sparse.csr_array(marks * (random.random(marks.shape) < 0.7), dtype=np.float32),
    )
    settings = SulmSettings(2, 0.5, 0.05, sentiment_penalty=0.003, weight_penalty=0.01, epochs=30)
    model = fit_sulm(ratings, settings, 0)

    chance, impact = model.opinions(grid.users, grid.items)
    assert correlation(chance, sigmoid(sentiments)) > 0.9 > correlation(additive, sentiments)
    assert correlation(impact, sentiments * weights) > 0.85
    assert np.argsort(-model.shared[1, :-1]).tolist() == [0, 1, 2, 3]
