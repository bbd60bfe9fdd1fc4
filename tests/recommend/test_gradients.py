"""The compiled kernels against the published losses, differentiated by torch."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from reviews_dag.train.cbmf import start_cbmf
from reviews_dag.train.ratings import NEGATIVE, POSITIVE
from reviews_dag.train.settings import BiasSettings, CbmfSettings, SulmSettings
from reviews_dag.train.sulm import improve_sulm, start_sulm
from reviews_dag.train.sulm_kernel import ITEM_PHASE, USER_PHASE, WEIGHT_PHASE


def leaf(array):
    return torch.tensor(np.array(array), dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize("phase", [USER_PHASE, ITEM_PHASE, WEIGHT_PHASE])
def test_a_sulm_step_follows_the_gradient(split, phase):
    ratings, _ = split
    settings = SulmSettings(like_weight=0.3, sentiment_penalty=0.2, weight_penalty=0.4)
    model, random = start_sulm(ratings, settings, 0), np.random.default_rng(0)
    for block in (model.user, model.item, model.shared):
        block[:] = random.normal(0, 0.3, block.shape)
    marks = ratings.aspects.toarray()
    mixed = (marks == POSITIVE).any(axis=1) & (marks == NEGATIVE).any(axis=1)
    review = np.flatnonzero(mixed & (model.user_rows[ratings.users] > 0))[0]
    who, what, marks = model.user_rows[ratings.users[review]], ratings.items[review], marks[review]

    user, item, shared = leaf(model.user[who]), leaf(model.item[what]), leaf(model.shared)
    sentiments = (shared[0] + user[-2] + item[-2] + (user[:-2] * item[:-2]).sum(0))[:-1]
    weights = shared[1] + user[-1] + item[-1]
    utility = sentiments @ weights[:-1] + weights[-1]
    said = np.isin(marks, [POSITIVE, NEGATIVE])
    opinions = torch.tensor(1.0 * (marks[said] == POSITIVE))
    loss = (
        0.3 * log_loss(utility, torch.tensor(np.float64(ratings.liked[review])))
        + 0.7 * log_loss(sentiments[said], opinions, reduction="sum")
        + 0.2 / 2 * ((user[:-1] ** 2).sum() + (item[:-1] ** 2).sum())
        + 0.4 / 2 * ((user[-1] ** 2).sum() + (item[-1] ** 2).sum() + (shared[1] ** 2).sum())
    )
    loss.backward()
    pair = ratings.users[[review]], ratings.items[[review]]
    assert model.score(*pair)[0] == pytest.approx(utility.item(), abs=1e-4)

    moved = deepcopy(model)
    improve_sulm(moved, ratings, settings, np.array([review]), [(phase, 0.1)])
    sentiment_rows, weight_row, nothing = slice(0, -1), slice(-1, None), slice(0, 0)
    rows = {
        USER_PHASE: (sentiment_rows, nothing, nothing),
        ITEM_PHASE: (nothing, sentiment_rows, sentiment_rows),
        WEIGHT_PHASE: (weight_row, weight_row, weight_row),
    }[phase]
    blocks = (moved.user[who], moved.item[what], moved.shared)
    for after, before, free in zip(blocks, (user, item, shared), rows, strict=True):
        expected = before.detach().numpy().copy()
        expected[free] -= 0.1 * before.grad.numpy()[free]
        np.testing.assert_allclose(after, expected, atol=1e-5)


@pytest.mark.parametrize("biases", [None, BiasSettings(3.0, 5.0)], ids=["published", "biases"])
def test_cbmf_steps_end_where_the_gradient_is_zero(split, biases):
    ratings = split[0].take(np.arange(600))
    fit = start_cbmf(ratings, CbmfSettings(3, 2.0, 40.0, attribute_bias_penalty=30.0), 0, biases)
    has = torch.tensor(ratings.catalogue.attributes.toarray(), dtype=torch.float64)
    users, items = ratings.users.astype(int), ratings.items.astype(int)

    def gradients():
        user, attribute = leaf(fit.user), leaf(fit.attribute)
        shared, own = attribute[: has.shape[1]], attribute[has.shape[1] :, -1]
        predicted = (user[users, :-1] * (has @ shared[:, :-1])[items]).sum(1)
        loss = 2 * (user[:, :-1] ** 2).sum() + 40 * (shared[:, :-1] ** 2).sum()
        if biases:
            offsets = user[users, -1] + (has @ shared[:, -1] + own)[items]
            predicted = predicted + offsets + ratings.stars.mean()
            loss = loss + 3 * (user[:, -1] ** 2).sum() + 5 * (own**2).sum()
            loss = loss + 30 * (shared[:, -1] ** 2).sum()
        (loss + ((predicted - torch.tensor(ratings.stars)) ** 2).sum()).backward()
        return user.grad.abs().max().item(), attribute.grad.abs().max().item()

    assert gradients()[1] > 10
    for _ in range(150):
        fit.improve_attributes()
    assert gradients()[1] < 0.01 < gradients()[0]
    fit.improve_users()
    assert gradients()[0] < 0.01
