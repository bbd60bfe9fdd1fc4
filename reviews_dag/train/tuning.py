"""Chooses every model's settings on validation folds of the ratings that it is given."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

import numpy as np

from reviews_dag.progress import track
from reviews_dag.train.arrays import log_losses, rows_of, sigmoid
from reviews_dag.train.biases import Biases, fit_biases
from reviews_dag.train.cbmf import Factors, fit_cbmf
from reviews_dag.train.profiles import fit_profiles
from reviews_dag.train.ratings import NEUTRAL, POSITIVE, Ratings
from reviews_dag.train.search import powers, search
from reviews_dag.train.settings import (
    BiasSettings,
    CbmfSettings,
    ModelSettings,
    ProfileSettings,
    SulmSettings,
)
from reviews_dag.train.stack import out_of_fold, tune_stack
from reviews_dag.train.sulm import fit_sulm
from reviews_dag.train.visit_tuning import tune_visits

TUNED_FROM_RATINGS = 100
_MOST_RATINGS = 300_000
_VALIDATION_ROWS = 8_000
_BIAS_VALIDATION_ROWS = 60_000

_BIASES = {"user_penalty": powers(2**0.5, -2, 12), "item_penalty": powers(2**0.5, -2, 12)}
_CBMF = {
    "user_penalty": powers(4, -2, 4),
    "attribute_penalty": powers(4, -1, 6),
    "factors": (1, 2, 4, 8),
}
_CBMF_BIASES = {"attribute_penalty": powers(2, 3, 20), "attribute_bias_penalty": powers(4, 1, 7)}
_FACTORS = {"identity_penalty": powers(2, 2, 20)}
_SULM = {
    "learning_rate": (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
    "weight_penalty": (0.001, 0.01, 0.1, 0.3, 1.0),
    "sentiment_penalty": (0.0001, 0.001, 0.01, 0.1),
    "epochs": (4, 8, 16),
}
_PROFILES = {"item_prior": powers(2, 0, 7), "user_prior": powers(2, -1, 7)}


def tune(ratings: Ratings, seed: int, models: Collection[str] | None = None) -> ModelSettings:
    """Settings for the named models, by default all. The stack needs all the rating models."""
    settings = ModelSettings()
    if len(ratings) < TUNED_FROM_RATINGS:
        return settings
    ratings = _sample_users(ratings, seed)
    wanted = set(_TUNERS if models is None else ["biases", *models])
    if "stack" in wanted:
        wanted |= set(_TUNERS) - {"visits"}
    for name in track([name for name in _TUNERS if name in wanted], "Tuning"):
        settings = _TUNERS[name](ratings, settings, seed)
    return settings


def _sample_users(ratings: Ratings, seed: int) -> Ratings:
    """Whole users, so that each is as well known as in the full data."""
    if len(ratings) <= _MOST_RATINGS:
        return ratings
    draws = np.random.default_rng(seed).random(ratings.index.shape[0])[ratings.users]
    draws = np.where(ratings.signed, draws, ratings.lots(seed + 1))
    return ratings.take(draws <= np.quantile(draws, _MOST_RATINGS / len(ratings)))


def _squared_error(
    folds: list[tuple[Ratings, Ratings]], fit: Callable[[Ratings], Biases | Factors]
) -> float:
    errors = [
        np.clip(fit(seen).score(held.users, held.items), 0, 5) - held.stars for seen, held in folds
    ]
    return float(np.mean(np.concatenate(errors) ** 2))


def _tune_biases(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    folds = list(ratings.folds(seed, _BIAS_VALIDATION_ROWS))
    best = search(
        settings.biases, _BIASES, lambda s: _squared_error(folds, lambda r: fit_biases(r, s)), 2
    )
    return replace(settings, biases=best)


def _validation(ratings: Ratings, seed: int) -> list[tuple[Ratings, Ratings]]:
    return list(ratings.folds(seed, max(_VALIDATION_ROWS, len(ratings) // 5)))[:2]


def _cbmf_loss(
    ratings: Ratings, seed: int, biases: BiasSettings | None = None, own_factors: bool = False
) -> Callable[[CbmfSettings], float]:
    folds = _validation(ratings, seed)

    @cache
    def loss(candidate: CbmfSettings) -> float:
        return _squared_error(folds, lambda r: fit_cbmf(r, candidate, seed, biases, own_factors))

    return loss


def _tune_cbmf(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    return replace(settings, cbmf=search(settings.cbmf, _CBMF, _cbmf_loss(ratings, seed)))


def _tune_cbmf_biases(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    loss = _cbmf_loss(ratings, seed, settings.biases)
    # The loss is flat both where the factors overfit and where they vanish, so look widely first.
    starts = [replace(settings.cbmf_biases, attribute_penalty=size) for size in powers(16, 1, 5)]
    return replace(settings, cbmf_biases=search(min(starts, key=loss), _CBMF_BIASES, loss))


def _tune_factors(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    loss = _cbmf_loss(ratings, seed, settings.biases, own_factors=True)
    starts = [
        replace(settings.cbmf_biases, identity_penalty=size) for size in (16.0, 64.0, 2.0**20)
    ]
    return replace(settings, factors=search(min(starts, key=loss), _FACTORS, loss))


def _tune_sulm(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    folds = _validation(ratings, seed)

    def loss(candidate: SulmSettings) -> float:
        """The model's own two log losses, each as a mean, on rows that it did not see."""
        total = 0.0
        for seen, held in folds:
            model = fit_sulm(seen, candidate, seed)
            likes = log_losses(held.liked, sigmoid(model.score(held.users, held.items)))
            cells = held.aspects
            chance = model.opinions(held.users, held.items)[0][rows_of(cells), cells.indices]
            opinions = log_losses(cells.data == POSITIVE, chance)[cells.data != NEUTRAL]
            total += candidate.like_weight * float(likes.mean())
            total += (1 - candidate.like_weight) * float(opinions.sum()) / max(len(opinions), 1)
        return total

    return replace(settings, sulm=search(settings.sulm, _SULM, loss))


def _tune_profiles(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    folds = _validation(ratings, seed)

    def loss(candidate: ProfileSettings) -> float:
        """How surprising the aspects are that each held-out review mentions."""
        total = 0.0
        for seen, held in folds:
            rates = fit_profiles(seen, candidate).mention_rates(held.users, held.items) + 1e-6
            shares = rates / rates.sum(axis=1, keepdims=True)
            total -= np.log(shares[rows_of(held.aspects), held.aspects.indices]).sum() / len(held)
        return float(total)

    return replace(settings, profiles=search(settings.profiles, _PROFILES, loss))


def _tune_stack(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    return replace(settings, stack=tune_stack(out_of_fold(ratings, settings, seed), seed))


def _tune_visits(ratings: Ratings, settings: ModelSettings, seed: int) -> ModelSettings:
    return replace(settings, visits=tune_visits(ratings, seed))


_TUNERS = {
    "biases": _tune_biases,
    "cbmf": _tune_cbmf,
    "cbmf_biases": _tune_cbmf_biases,
    "factors": _tune_factors,
    "sulm": _tune_sulm,
    "profiles": _tune_profiles,
    "stack": _tune_stack,
    "visits": _tune_visits,
}
