"""How well predicted stars and chances of a like match held-out ratings."""

import numpy as np

from reviews_dag.evaluate.intervals import Figures, bounded, reviewers, with_intervals
from reviews_dag.train.arrays import Flags, Floats, Integers, log_losses
from reviews_dag.train.models import Prediction
from reviews_dag.train.ratings import Ratings

_STARS = 5
_TOP = 3
_CALIBRATION_BINS = 10


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def auc(liked: Flags, levels: Integers) -> float:
    """The chance that a like is on a higher level than a dislike; ties count half."""
    likes, dislikes = np.bincount(levels, liked), np.bincount(levels, ~liked)
    pairs = likes.sum() * dislikes.sum()
    return float(likes @ (np.cumsum(dislikes) - dislikes / 2) / pairs) if pairs else np.nan


def levels_of(scores: Floats) -> Integers:
    return np.unique(scores, return_inverse=True)[1]


def f1_per_star(stars: Floats, predicted: Floats) -> Floats:
    """Half stars round up. NaN for a star that was neither given nor predicted."""
    given, guessed = (
        np.clip(np.floor(x + 0.5), 1, _STARS).astype(int) - 1 for x in (stars, predicted)
    )
    right = np.bincount(given[given == guessed], minlength=_STARS)
    cases = np.bincount(given, minlength=_STARS) + np.bincount(guessed, minlength=_STARS)
    return np.where(cases > 0, 2 * right / np.maximum(cases, 1), np.nan)


def score_ratings(test: Ratings, prediction: Prediction) -> Figures:
    errors, liked, chance = prediction.rating - test.stars, test.liked, prediction.p_like
    levels, losses = levels_of(chance), log_losses(liked, chance)
    bins = (chance * _CALIBRATION_BINS).astype(int)

    def sizes(kept: Flags) -> dict[str, float]:
        return {
            "rmse": rmse(errors[kept]),
            "mae": float(np.abs(errors[kept]).mean()),
            "log_loss": float(losses[kept].mean()),
        }

    def shares(kept: Flags) -> dict[str, float]:
        f1 = f1_per_star(test.stars[kept], prediction.rating[kept])
        gaps = np.bincount(bins[kept], (liked - chance)[kept])
        return {
            "auc": auc(liked[kept], levels[kept]),
            "calibration_error": float(np.abs(gaps).sum() / kept.sum()),
            **{f"f1_{star + 1}": float(f1[star]) for star in range(_STARS)},
            "f1_macro": float(np.nanmean(f1)),
        }

    owners = reviewers(test)
    figures = bounded(with_intervals(sizes, owners), np.inf) | bounded(
        with_intervals(shares, owners)
    )
    return figures | _precision_at_top(test, chance)


def score_gains(test: Ratings, prediction: Prediction, baseline: Prediction) -> Figures:
    """Paired differences from the biases, whose intervals are far tighter than either model's."""
    errors, baseline_errors = prediction.rating - test.stars, baseline.rating - test.stars
    levels, baseline_levels = levels_of(prediction.p_like), levels_of(baseline.p_like)

    def gains(kept: Flags) -> dict[str, float]:
        liked = test.liked[kept]
        return {
            "rmse_gain_over_biases": rmse(baseline_errors[kept]) - rmse(errors[kept]),
            "auc_gain_over_biases": auc(liked, levels[kept]) - auc(liked, baseline_levels[kept]),
        }

    return with_intervals(gains, reviewers(test))


def _precision_at_top(test: Ratings, chance: Floats) -> Figures:
    """Likes among the three test items ranked first, for users who have more than three."""
    rows = np.flatnonzero(test.user_counts[test.users] > _TOP)
    rows = rows[np.lexsort((test.lots(0)[rows], -chance[rows], test.users[rows]))]
    firsts = np.unique(test.users[rows], return_index=True)[1]
    shares = test.liked[rows[firsts[:, None] + np.arange(_TOP)]].mean(axis=1)
    return bounded(with_intervals(lambda kept: {"precision_at_3": shares[kept].mean()}, firsts))
