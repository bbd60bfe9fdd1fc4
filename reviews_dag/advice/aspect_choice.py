"""Which aspects of an item to suggest to a user, and which to warn of."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from reviews_dag.train.arrays import Flags, Floats, Integers
from reviews_dag.train.recommender import Recommender

Audience = Literal["user", "manager"]

ASPECTS_NAMED = 3
LEAST_OPINIONS = 2
GOOD_FROM, BAD_BELOW = 2 / 3, 0.45
# A stray remark in one review of a hundred does not show that the item has the aspect.
LEAST_RATE = 0.01


class Picks(NamedTuple):
    """One row a pair, best first; -1 in `aspects` fills the places that nothing earned."""

    aspects: Integers
    impact: Floats
    p_positive: Floats


@dataclass(frozen=True)
class AspectChooser:
    """`controlled` marks the aspects that the audience can do something about.

    With `by_sulm`, opinions and impacts are SULM's and the order is by impact alone, as
    published. Otherwise they come from the aspect profiles, and the order also favours what
    this user would talk about, and what this item is known for more than others.
    """

    recommender: Recommender
    controlled: Flags
    by_sulm: bool = False

    def on_offer(self, items: Integers) -> Flags:
        profiles = self.recommender.models.members.profiles
        opinions = profiles.positive.take(items, 0) + profiles.negative.take(items, 0)
        common = profiles.rate.take(items, 0) >= LEAST_RATE
        return self.controlled & common & (opinions >= LEAST_OPINIONS)

    def choose(self, users: Integers, items: Integers) -> tuple[Picks, Picks]:
        """Aspects to try and aspects to avoid. Each has reviews that say so to quote."""
        members = self.recommender.models.members
        profiles = members.profiles
        chance, impact = (members.sulm if self.by_sulm else profiles).opinions(users, items)
        merit = impact
        if not self.by_sulm:
            # The last row, that of an unknown item, holds the market's usual rates.
            speciality = profiles.rate.take(items, 0) / (profiles.rate[-1] + 1e-6)
            merit = impact * np.sqrt(profiles.mention_rates(users, items) * speciality)
        positive, negative = profiles.positive.take(items, 0), profiles.negative.take(items, 0)
        offered = self.on_offer(items)
        good = (chance >= GOOD_FROM) & (positive >= LEAST_OPINIONS) & (positive > negative)
        bad = (chance < BAD_BELOW) & (negative >= LEAST_OPINIONS) & (negative >= positive)

        def picks(scores: Floats) -> Picks:
            aspects = leading(scores, ASPECTS_NAMED)
            if not scores.size:
                return Picks(aspects, np.zeros(aspects.shape), np.zeros(aspects.shape))
            return Picks(aspects, *(np.take_along_axis(of, aspects, 1) for of in (impact, chance)))

        return picks(merit * (offered & good)), picks(-merit * (offered & bad))


def leading(scores: Floats, count: int) -> Integers:
    """The columns of each row's highest positive scores, then -1."""
    scores, rows = scores.copy(), np.arange(len(scores))
    columns = np.full((len(scores), count), -1, np.int32)
    for place in range(min(count, scores.shape[1])):
        best = scores.argmax(axis=1)
        columns[:, place] = np.where(scores[rows, best] > 0, best, -1)
        scores[rows, best] = 0
    return columns


def read_chooser(
    db: DuckDBPyConnection, recommender: Recommender, audience: Audience, by_sulm: bool = False
) -> AspectChooser:
    column = "user_controls" if audience == "user" else "management_controls"
    rows = db.sql(f"SELECT aspect FROM vocabulary WHERE kind = 'aspect' AND {column}").fetchall()
    names = {aspect for (aspect,) in rows}
    controlled = np.array([aspect in names for aspect in recommender.index.aspects], bool)
    return AspectChooser(recommender, controlled, by_sulm)
