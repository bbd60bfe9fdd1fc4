"""The rating models, behind one interface: stars and the chance of a like for any pairs."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from reviews_dag.train.arrays import Floats, Integers, blocks, sigmoid
from reviews_dag.train.linear import fit_ridge
from reviews_dag.train.members import SCORERS, Members, Scorer, fit_members, fit_scorer
from reviews_dag.train.options import ModelName
from reviews_dag.train.ratings import LIKE_FROM, Ratings
from reviews_dag.train.settings import ModelSettings
from reviews_dag.train.stack import Stack, fit_like_curve, fit_stack, out_of_fold
from reviews_dag.train.sulm import Sulm

_CALIBRATION_ROWS = 10_000
_TOP_STARS = 5.0


class Prediction(NamedTuple):
    rating: Floats
    p_like: Floats


class Model(Protocol):
    def predict(self, users: Integers, items: Integers) -> Prediction:
        """For users and items numbered by the `Index` of the ratings that it was fitted on."""


@dataclass(frozen=True)
class SingleModel:
    """SULM predicts likes and the others stars; `curve` gives the measure that is missing."""

    scorer: Scorer
    curve: Floats
    lowest: float

    def predict(self, users: Integers, items: Integers) -> Prediction:
        scores = self.scorer.score(users, items).astype(np.float64)
        slope, intercept = self.curve
        if isinstance(self.scorer, Sulm):
            p_like = sigmoid(scores)
            return _bounded(intercept + slope * p_like, p_like, self.lowest)
        return _bounded(scores, sigmoid(intercept + slope * scores), self.lowest)


@dataclass(frozen=True)
class RatingModels:
    """The stack, which holds every other model as a member."""

    members: Members
    stack: Stack
    curves: Floats
    lowest: float

    def model(self, name: ModelName) -> Model:
        if name == "stack":
            return self
        curve = self.curves[SCORERS.index(name)]
        return SingleModel(self.members.scorer(name), curve, self.lowest)

    def predict(self, users: Integers, items: Integers) -> Prediction:
        stars, p_like = np.empty((2, len(users)))
        for block in blocks(len(users), 65_536):
            features = self.members.features(users[block], items[block])
            stars[block], p_like[block] = self.stack.predict(features)
        # Where training had hardly any new users or items, the stack would only be guessing.
        novel = ~self.stack.practised[self.members.situations(users, items)]
        stars[novel], p_like[novel] = self.model("cbmf_biases").predict(users[novel], items[novel])
        return _bounded(stars, p_like, self.lowest)


def fit_rating_models(ratings: Ratings, settings: ModelSettings, seed: int) -> RatingModels:
    cases = out_of_fold(ratings, settings, seed)
    scores = zip(SCORERS, cases.features, strict=False)
    return RatingModels(
        members=fit_members(ratings, settings, seed),
        stack=fit_stack(cases, settings.stack, seed),
        curves=np.array([_fit_curve(name, score, cases.stars) for name, score in scores]),
        lowest=_lowest(ratings),
    )


def refit_members(
    models: RatingModels, items: Integers, ratings: Ratings, settings: ModelSettings, seed: int
) -> RatingModels:
    """New members under the same stack. `items` gives each item's number in `models`.

    The stack knows attributes by their place, so it keeps the ones that it was fitted with.
    """
    attributes = models.members.attributes.take(items, 1)
    members = replace(fit_members(ratings, settings, seed), attributes=attributes)
    return replace(models, members=members, lowest=_lowest(ratings))


def fit_model(name: ModelName, ratings: Ratings, settings: ModelSettings, seed: int) -> Model:
    """One model by name.

    model = fit_model("sulm", ratings, tune(ratings, seed=0, models=["sulm"]), seed=0)
    """
    if name == "stack":
        return fit_rating_models(ratings, settings, seed)
    parts = [
        (fit_scorer(name, seen, settings, seed).score(held.users, held.items), held.stars)
        for seen, held in ratings.folds(seed, _CALIBRATION_ROWS)
    ]
    scores, stars = map(np.concatenate, zip(*parts, strict=True))
    scorer = fit_scorer(name, ratings, settings, seed)
    return SingleModel(scorer, _fit_curve(name, scores, stars), _lowest(ratings))


def _fit_curve(name: ModelName, scores: Floats, stars: Floats) -> Floats:
    if name != "sulm":
        return fit_like_curve(scores, stars >= LIKE_FROM)
    inputs = np.vstack([sigmoid(scores), np.ones(len(scores))])
    return fit_ridge(inputs, stars, np.array([0.1, 0]))


def _lowest(ratings: Ratings) -> float:
    return min(1.0, float(ratings.stars.min()))


def _bounded(stars: Floats, p_like: Floats, lowest: float) -> Prediction:
    return Prediction(np.clip(stars, lowest, _TOP_STARS), np.clip(p_like, 0.001, 0.999))
