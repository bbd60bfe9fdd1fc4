"""The planted truth behind the ratings: what users care about and what items are good at."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviews_dag.synthetic.columns import Indices
from reviews_dag.synthetic.phrasebook import Phrasebook

Floats = NDArray[np.float32]

_FACTORS = 3
_ASPECTS_A_REVIEW = 4.5
_STAR_THRESHOLDS = (-0.75, -0.3, 0.2, 0.9)
_FAN_SHARE = 0.55


@dataclass(frozen=True)
class Visits:
    """What users made of items: a row a visit, and a column an aspect."""

    stars: Indices
    mentioned: NDArray[np.bool_]
    pleased: NDArray[np.bool_]


@dataclass(frozen=True)
class Tastes:
    """Rows are numbered users or items; the columns of weights and qualities are the aspects."""

    user_weights: Floats
    user_leniency: Floats
    user_factors: Floats
    user_style: Indices  # ascending, so that the fans of a style are one run of users
    cumulative_activity: NDArray[np.float64]
    item_quality: Floats
    item_offers: NDArray[np.bool_]
    item_factors: Floats
    item_style: Indices

    def visitors(self, random: np.random.Generator, items: Indices) -> Indices:
        """A user for each visit: active users more often, and fans of the item's style too."""
        edges = np.concatenate([[0.0], self.cumulative_activity])
        style = self.item_style[items]
        bounds = edges[np.searchsorted(self.user_style, np.arange(self.item_style.max() + 2))]
        low, high = bounds[style], bounds[style + 1]
        fan = (random.random(len(items)) < _FAN_SHARE) & (high > low)
        spots = random.uniform(np.where(fan, low, 0), np.where(fan, high, edges[-1]))
        return np.searchsorted(self.cumulative_activity, spots)

    def visit(
        self, random: np.random.Generator, users: Indices, items: Indices, drift: Floats
    ) -> Visits:
        """Users meet the items' aspects, mention those they care about, and rate by them."""
        weights = self.user_weights[users] * self.item_offers[items]
        weights /= weights.sum(axis=1, keepdims=True)
        fit = (self.user_factors[users] * self.item_factors[items]).sum(axis=1)
        mood = fit + drift + 0.3 * random.standard_normal(len(users), dtype=np.float32)
        experience = self.item_quality[items] + mood[:, None]
        experience += 0.6 * random.standard_normal(weights.shape, dtype=np.float32)

        talkative = random.gamma(4, _ASPECTS_A_REVIEW / 4, (len(users), 1)).astype(np.float32)
        mentioned = random.random(weights.shape, dtype=np.float32) < weights * talkative
        mentioned[np.arange(len(users)), weights.argmax(axis=1)] |= ~mentioned.any(axis=1)

        weights *= mentioned + np.float32(0.25)
        felt = (weights * experience).sum(axis=1) / weights.sum(axis=1)
        felt += self.user_leniency[users] + random.normal(0, 0.2, len(users))
        return Visits(np.searchsorted(_STAR_THRESHOLDS, felt) + 1, mentioned, experience > 0)


def plant_tastes(
    random: np.random.Generator, phrasebook: Phrasebook, users: int, item_style: Indices
) -> Tastes:
    """Draws the tastes of that many users, and the qualities of items of the given styles."""

    def normal(spread: float, *shape: int) -> Floats:
        return spread * random.standard_normal(shape, dtype=np.float32)

    aspects, items = phrasebook.aspects, len(item_style)
    offers = np.array(
        [[not a.styles or style in a.styles for a in aspects] for style in phrasebook.styles]
    )
    talk = np.array([aspect.talk for aspect in aspects], dtype=np.float32)
    style_factors = normal(0.3, len(phrasebook.styles), _FACTORS)
    return Tastes(
        user_weights=np.exp(normal(0.8, users, len(aspects))) * talk,
        user_leniency=normal(0.25, users),
        user_factors=normal(0.4, users, _FACTORS),
        user_style=np.sort(random.integers(len(phrasebook.styles), size=users)),
        cumulative_activity=np.cumsum(random.lognormal(0, 0.8, users)),
        item_quality=np.float32(0.75) + normal(0.3, items, 1) + normal(0.65, items, len(aspects)),
        item_offers=offers[item_style],
        item_factors=style_factors[item_style] + normal(0.25, items, _FACTORS),
        item_style=item_style,
    )


def rating_drift(order: Indices, days: Indices) -> Floats:
    """The planted dynamics: early praise wears off, ratings recover later, and items age."""
    honeymoon = -0.45 * (1 - np.exp(-(order - 1) / 10))
    recovery = 0.35 * (1 - np.exp(-np.maximum(order - 30, 0) / 60))
    drift: Floats = (honeymoon + recovery - 0.02 * days / 365).astype(np.float32)
    return drift
