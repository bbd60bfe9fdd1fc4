"""Users' and items' aspect profiles: what they talk about, how they feel, and what is at stake."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import (
    Floats,
    Integers,
    Sparse,
    blocks,
    logit,
    rows_of,
    sigmoid,
    tally,
    with_values,
)
from reviews_dag.train.ratings import NEGATIVE, NEUTRAL, POSITIVE, Ratings
from reviews_dag.train.settings import ProfileSettings

_OPINIONS_PRIOR = 5.0
_ITEM_PENALTY, _USER_PENALTY, _USER_ASPECT_PENALTY = 3.0, 6.0, 4.0
_STAKE_PENALTY = 100.0
_LEAST_STAKE = 0.01


@dataclass(frozen=True)
class Profiles:
    """Every matrix has a column an aspect. Counts are of reviews, those on linked portals too.

    rate: the share of an item's reviews that mention the aspect.
    attention: how many times more often than others a user mentions it.
    quality, leniency: the item's and the user's part in the log-odds of a positive opinion.
    stakes: how much likelier a like is with a positive opinion than with a negative one.
    """

    user_rows: Integers
    attention: Floats
    leniency: Floats
    rate: Floats
    quality: Floats
    mentions: Floats
    positive: Floats
    negative: Floats
    stakes: Floats

    def mention_rates(self, users: Integers, items: Integers) -> Floats:
        """Per pair and aspect, the expected rate at which the review would mention it."""
        return self.rate.take(items, 0) * self.attention.take(self.user_rows[users], 0)

    def opinions(self, users: Integers, items: Integers) -> tuple[Floats, Floats]:
        """Per pair and aspect, the chance of a positive opinion, and the impact: the change in
        the chance of a like, against an opinion that could go either way."""
        chance = sigmoid(self.quality.take(items, 0) + self.leniency.take(self.user_rows[users], 0))
        return chance, (chance - 0.5) * self.stakes

    def summaries(self, users: Integers, items: Integers) -> Floats:
        """Three rows for the stack: the expected impact of all that the review would mention,
        how well the item suits what the user attends to, and what the item does badly there."""
        summaries = np.empty((3, len(users)), np.float32)
        for block in blocks(len(users), 2048):
            rates = self.mention_rates(users[block], items[block])
            usual = self.rate.take(items[block], 0)
            chance, impact = self.opinions(users[block], items[block])
            summaries[0, block] = np.einsum("nk,nk->n", rates, impact)
            summaries[1, block] = np.einsum("nk,nk->n", rates - usual, chance)
            summaries[2, block] = np.einsum("nk,nk->n", rates, 1 - chance)
        return summaries


def fit_profiles(ratings: Ratings, settings: ProfileSettings) -> Profiles:
    catalogue, reviews = ratings.catalogue, np.arange(len(ratings))
    user_rows = ratings.personal_rows
    mentioned = ratings.marked(NEGATIVE, NEUTRAL, POSITIVE)
    talks = (np.diff(mentioned.indptr) > 0).astype(np.float32)
    row_of = user_rows[ratings.users]
    by_item = tally(ratings.items, reviews, (ratings.index.shape[1], len(ratings)), talks)
    by_user = tally(row_of, reviews, (int(user_rows.max()) + 1, len(ratings)), talks * (row_of > 0))

    def per_item(marks: Sparse, outside: Sparse) -> Floats:
        counts: Floats = (by_item @ marks + outside).toarray()
        return counts

    mentions = per_item(mentioned, catalogue.outside_mentions)
    positive = per_item(ratings.marked(POSITIVE), catalogue.outside_positive)
    negative = per_item(ratings.marked(NEGATIVE), catalogue.outside_negative)
    talking = (by_item.sum(axis=1) + catalogue.outside_reviews).astype(np.float32)[:, None]
    usual_rate = mentions.sum(axis=0) / max(float(talking.sum()), 1)
    rate = (mentions + settings.item_prior * usual_rate) / (talking + settings.item_prior)

    own, expected = (by_user @ mentioned).toarray(), (by_user @ by_item.T) @ rate
    # A user who writes at length mentions everything more, which says nothing of their tastes.
    expected *= ((own.sum(axis=1) + 1) / (expected.sum(axis=1) + 1))[:, None]
    quality = _item_quality(positive, negative)
    return Profiles(
        user_rows=user_rows,
        attention=(own + settings.user_prior) / (expected + settings.user_prior),
        leniency=_leniency(ratings, by_user, quality),
        rate=rate,
        quality=quality,
        mentions=mentions,
        positive=positive,
        negative=negative,
        stakes=_stakes(ratings),
    )


def _item_quality(positive: Floats, negative: Floats) -> Floats:
    """Shares of positive opinions, drawn towards the aspect's usual share at items this good."""
    opinions = positive + negative
    usual = (positive.sum(axis=0) + 1) / (opinions.sum(axis=0) + 2)
    surprise = (positive - opinions * usual).sum(axis=1)
    overall = surprise / (opinions @ (usual * (1 - usual)) + _ITEM_PENALTY)
    prior = sigmoid(logit(usual) + overall[:, None])
    share = (positive + _OPINIONS_PRIOR * prior) / (opinions + _OPINIONS_PRIOR)
    return logit(np.clip(share, 0.001, 0.999))


def _leniency(ratings: Ratings, by_user: Sparse, quality: Floats) -> Floats:
    """One Newton step from zero on the user's log-odds, overall and then per aspect."""
    cells = ratings.aspects
    expected = sigmoid(quality[ratings.items[rows_of(cells)], cells.indices])
    has_opinion = cells.data != NEUTRAL
    surprise, information = (
        (by_user @ with_values(cells, values * has_opinion)).toarray()
        for values in ((cells.data == POSITIVE) - expected, expected * (1 - expected))
    )
    overall = (surprise.sum(axis=1) / (information.sum(axis=1) + _USER_PENALTY))[:, None]
    own: Floats = (surprise - overall * information) / (information + _USER_ASPECT_PENALTY)
    own += overall
    return own


def _stakes(ratings: Ratings) -> Floats:
    """A linear model of likes on all opinions at once, each drawn towards their common slope."""
    count = len(ratings.index.aspects)
    signs = with_values(ratings.aspects, (ratings.aspects.data - NEUTRAL) / 2)
    totals = np.column_stack([signs.sum(axis=1), abs(signs).sum(axis=1), np.ones(len(ratings))])
    inputs = sparse.hstack([signs, sparse.csr_array(totals)], format="csr", dtype=np.float64)
    penalties = np.diag([*[_STAKE_PENALTY] * count, 1, 1, 1e-6])
    slopes = np.linalg.solve((inputs.T @ inputs).toarray() + penalties, inputs.T @ ratings.liked)
    stakes: Floats = np.maximum(slopes[:count] + slopes[count], _LEAST_STAKE).astype(np.float32)
    return stakes
