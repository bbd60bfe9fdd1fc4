"""The stack: a linear correction of the biases, then LightGBM on the errors that remain.

On sparse ratings trees alone do worse than biases, so each stage starts from the one before it,
and cross-validation decides how far it may move.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviews_dag.train.arrays import Flags, Floats, Integers, log_losses, sigmoid
from reviews_dag.train.linear import fit_logistic, fit_ridge
from reviews_dag.train.members import SITUATIONS, fit_members
from reviews_dag.train.ratings import FOLDS, LIKE_FROM, Ratings
from reviews_dag.train.settings import ModelSettings, StackSettings
from reviews_dag.train.trees import MAX_LEAVES, Trees, export_trees

STACK_ROWS = 100_000
_PENALTIES = (1e6, 1e5, 3e4, 1e4, 3e3, 1e3, 300.0, 100.0)
_MOST_TREES = 150
_TREES_FROM_ROWS = 1_000
_PRACTISED_FROM_ROWS = 200
# Where nothing else is known, 3.5 stars are even odds of a like.
_USUAL_SLOPE, _EVEN_ODDS_AT = 2.0, 3.5


@dataclass(frozen=True)
class Cases:
    """Out-of-fold features, one row a feature, with the stars that the members did not see.

    situations: see `Members.situations`.
    """

    features: Floats
    stars: Floats
    situations: Integers

    @property
    def liked(self) -> Flags:
        return self.stars >= LIKE_FROM

    def take(self, columns: Integers) -> "Cases":
        return Cases(self.features[:, columns], self.stars[columns], self.situations[columns])


@dataclass(frozen=True)
class Stack:
    """The weights apply to the features as they are; the last is the intercept.

    lowest, highest: the range of each feature in training, beyond which a line is not trusted.
    practised: the situations of which it has seen enough cases.
    """

    lowest: Floats
    highest: Floats
    practised: Flags
    rating_weights: Floats
    like_weights: Floats
    rating_trees: Trees
    like_trees: Trees

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """Stars, and the chance of a like."""
        features = features.clip(self.lowest, self.highest)
        stars = _linear(self.rating_weights, features) + self.rating_trees.score(features)
        log_odds = _linear(self.like_weights, features) + self.like_trees.score(features)
        return stars, sigmoid(log_odds)


def out_of_fold(ratings: Ratings, settings: ModelSettings, seed: int) -> Cases:
    def predicted(seen: Ratings, held: Ratings) -> tuple[Floats, Floats, Integers]:
        members, pairs = fit_members(seen, settings, seed), (held.users, held.items)
        return members.features(*pairs), held.stars, members.situations(*pairs)

    parts = [predicted(seen, held) for seen, held in ratings.folds(seed, STACK_ROWS)]
    return Cases(*map(np.hstack, zip(*parts, strict=True)))


def fit_like_curve(scores: Floats, liked: Flags) -> Floats:
    """Slope and intercept that turn predicted stars into the log-odds of a like."""
    inputs = np.vstack([scores - _EVEN_ODDS_AT, np.ones(len(scores))])
    slope, shift = fit_logistic(inputs, liked, np.ones(2), np.array([_USUAL_SLOPE, 0]))
    return np.array([slope, shift - slope * _EVEN_ODDS_AT])


def fit_stack(cases: Cases, settings: StackSettings, seed: int) -> Stack:
    rating_weights = _rating_weights(cases, settings.rating_penalty)
    like_weights = _like_weights(cases, rating_weights, settings.like_penalty)
    return Stack(
        cases.features.min(axis=1, keepdims=True),
        cases.features.max(axis=1, keepdims=True),
        np.bincount(cases.situations, minlength=SITUATIONS) >= _PRACTISED_FROM_ROWS,
        rating_weights,
        like_weights,
        _grow(cases, rating_weights, "regression", settings.rating_trees, seed),
        _grow(cases, like_weights, "binary", settings.like_trees, seed),
    )


def tune_stack(cases: Cases, seed: int) -> StackSettings:
    # Cases come fold by fold, so these parts were predicted by different fits of the members.
    everything = np.arange(len(cases.stars))
    parts = np.array_split(everything, FOLDS)
    splits = [(cases.take(np.delete(everything, part)), cases.take(part)) for part in parts]

    def loss(weights: list[Floats], objective: str) -> float:
        pairs = zip(weights, splits, strict=True)
        return sum(_loss(held, _linear(w, held.features), objective) for w, (_, held) in pairs)

    tried = {size: [_rating_weights(seen, size) for seen, _ in splits] for size in _PENALTIES}
    rating_penalty = min(tried, key=lambda size: loss(tried[size], "regression"))
    ratings = tried[rating_penalty]
    tried = {
        size: [_like_weights(seen, w, size) for w, (seen, _) in zip(ratings, splits, strict=True)]
        for size in _PENALTIES[::2]
    }
    like_penalty = min(tried, key=lambda size: loss(tried[size], "binary"))
    rating_curve = _losses_by_trees(splits, ratings, "regression", seed)
    like_curve = _losses_by_trees(splits, tried[like_penalty], "binary", seed)
    return StackSettings(
        rating_penalty=rating_penalty,
        like_penalty=like_penalty,
        rating_trees=int(rating_curve.argmin()),
        like_trees=int(like_curve.argmin()),
        validation_rmse=float(np.sqrt(rating_curve.min() / len(everything))),
        biases_validation_rmse=float(np.sqrt(np.mean((cases.features[0] - cases.stars) ** 2))),
    )


def _linear(weights: Floats, features: Floats) -> Floats:
    scores: Floats = np.einsum("f,fn->n", weights[:-1].astype(np.float32), features)
    return scores + np.float32(weights[-1])


def _standardized(features: Floats) -> tuple[Floats, Floats]:
    """Inputs with a constant, and the matrix that takes their weights back to the features."""
    centre, spread = features.mean(axis=1, dtype=float), features.std(axis=1, dtype=float)
    scale = np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0)
    inputs = np.vstack([(features - centre[:, None]) * scale[:, None], np.ones(features.shape[1])])
    restore = np.diag([*scale, 1])
    restore[-1, :-1] = -centre * scale
    return inputs, restore


def _rating_weights(cases: Cases, penalty: float) -> Floats:
    inputs, restore = _standardized(cases.features)
    penalties = np.full(len(inputs), penalty)
    weights: Floats = restore @ fit_ridge(inputs, cases.stars - cases.features[0], penalties)
    weights[0] += 1
    return weights


def _like_weights(cases: Cases, rating_weights: Floats, penalty: float) -> Floats:
    """Stars say more than likes do, so the fit starts from the predicted rating."""
    stars = _linear(rating_weights, cases.features)
    standard, restore = _standardized(cases.features)
    inputs = np.vstack([standard, stars - _EVEN_ODDS_AT])
    penalties = np.array([*[penalty] * len(cases.features), 1, 1])
    slope, shift = fit_like_curve(stars, cases.liked)
    prior = np.array([*[0] * len(cases.features), shift + slope * _EVEN_ODDS_AT, slope])
    fitted = fit_logistic(inputs, cases.liked, penalties, prior)
    weights: Floats = restore @ fitted[:-1] + fitted[-1] * rating_weights
    weights[-1] -= fitted[-1] * _EVEN_ODDS_AT
    return weights


def _loss(cases: Cases, scores: Floats, objective: str) -> float:
    if objective == "binary":
        return float(log_losses(cases.liked, sigmoid(scores)).sum(dtype=float))
    return float(((scores - cases.stars) ** 2).sum())


def _dataset(cases: Cases, weights: Floats, objective: str, reference: Any = None) -> Any:
    import lightgbm

    labels = cases.liked if objective == "binary" else cases.stars
    start = _linear(weights, cases.features)
    return lightgbm.Dataset(cases.features.T, labels, init_score=start, reference=reference)


def _parameters(cases: Cases, objective: str, seed: int) -> dict[str, Any]:
    return {
        "objective": objective,
        "learning_rate": 0.06,
        "num_leaves": MAX_LEAVES,
        "min_data_in_leaf": max(100, len(cases.stars) // 200),
        "lambda_l2": 30,
        "feature_fraction": 0.4,
        "max_bin": 31,
        "use_missing": False,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }


def _grow(cases: Cases, weights: Floats, objective: str, count: int, seed: int) -> Trees:
    if not count or len(cases.stars) < _TREES_FROM_ROWS:
        return export_trees([])
    import lightgbm

    data = _dataset(cases, weights, objective)
    booster = lightgbm.train(_parameters(cases, objective, seed), data, count)
    return export_trees([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])


def _losses_by_trees(
    splits: list[tuple[Cases, Cases]], weights: list[Floats], objective: str, seed: int
) -> Floats:
    """The summed validation loss with no tree, one tree, and so on while it still falls."""
    pairs = list(zip(splits, weights, strict=True))
    losses = [sum(_loss(held, _linear(w, held.features), objective) for (_, held), w in pairs)]
    if len(splits[0][0].stars) < _TREES_FROM_ROWS or np.ptp(splits[0][0].liked * 1) == 0:
        return np.array(losses)
    import lightgbm

    boosters = []
    for (seen, held), start in pairs:
        data = _dataset(seen, start, objective)
        booster = lightgbm.Booster(_parameters(seen, objective, seed), data)
        boosters.append(booster.add_valid(_dataset(held, start, objective, data), "held"))
    while len(losses) <= min(_MOST_TREES, int(np.argmin(losses)) + 15):
        total = 0.0
        for booster, (_, held) in zip(boosters, splits, strict=True):
            booster.update()
            total += booster.eval_valid()[0][2] * len(held.stars)
        losses.append(total)
    return np.array(losses)
