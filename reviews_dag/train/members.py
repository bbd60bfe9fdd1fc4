"""The models under the stack, and the features that they give it."""

from dataclasses import dataclass

import numpy as np

from reviews_dag.train.arrays import Flags, Floats, Integers
from reviews_dag.train.biases import Biases, fit_biases
from reviews_dag.train.cbmf import Factors, fit_cbmf
from reviews_dag.train.options import ModelName
from reviews_dag.train.profiles import Profiles, fit_profiles
from reviews_dag.train.ratings import Ratings
from reviews_dag.train.settings import ModelSettings
from reviews_dag.train.sulm import Sulm, fit_sulm
from reviews_dag.train.traits import Traits, fit_circles, fit_traits

Scorer = Biases | Factors | Sulm

# The first features are these models' scores, in this order.
SCORERS: tuple[ModelName, ...] = ("biases", "cbmf", "cbmf_biases", "sulm")
SITUATIONS = 4
_ATTRIBUTE_FLAGS = 12


@dataclass(frozen=True)
class Members:
    biases: Biases
    cbmf: Factors
    cbmf_biases: Factors
    sulm: Sulm
    factors: Factors
    user_circles: Factors
    item_circles: Factors
    profiles: Profiles
    traits: Traits
    attributes: Floats
    new_users: Flags
    new_items: Flags

    def scorer(self, name: ModelName) -> Scorer:
        scorer: Scorer = getattr(self, name)
        return scorer

    def situations(self, users: Integers, items: Integers) -> Integers:
        """0 where both have ratings; 1 for a new user, 2 for a new item, 3 for both."""
        return self.new_users[users] + 2 * self.new_items[items].astype(np.int8)

    def features(self, users: Integers, items: Integers) -> Floats:
        """One row a feature, one column a pair."""
        scorers = (*map(self.scorer, SCORERS), self.factors, self.user_circles, self.item_circles)
        return np.vstack(
            [
                *(scorer.score(users, items) for scorer in scorers),
                self.biases.user[users] * self.biases.item[items],
                self.profiles.summaries(users, items),
                self.traits.user.take(users, 1),
                self.traits.item.take(items, 1),
                self.attributes.take(items, 1),
            ],
            dtype=np.float32,
        )


def fit_scorer(name: ModelName, ratings: Ratings, settings: ModelSettings, seed: int) -> Scorer:
    if name == "biases":
        return fit_biases(ratings, settings.biases)
    if name == "sulm":
        return fit_sulm(ratings, settings.sulm, seed)
    if name == "cbmf":
        return fit_cbmf(ratings, settings.cbmf, seed)
    return fit_cbmf(ratings, settings.cbmf_biases, seed, settings.biases)


def fit_members(ratings: Ratings, settings: ModelSettings, seed: int) -> Members:
    catalogue = ratings.catalogue
    biases = fit_biases(ratings, settings.biases)
    user_circles, item_circles = fit_circles(ratings, biases, seed)
    flags = catalogue.attributes[:, :_ATTRIBUTE_FLAGS].toarray()
    return Members(
        biases=biases,
        cbmf=fit_cbmf(ratings, settings.cbmf, seed),
        cbmf_biases=fit_cbmf(ratings, settings.cbmf_biases, seed, settings.biases),
        sulm=fit_sulm(ratings, settings.sulm, seed),
        factors=fit_cbmf(ratings, settings.factors, seed, settings.biases, own_factors=True),
        user_circles=user_circles,
        item_circles=item_circles,
        profiles=fit_profiles(ratings, settings.profiles),
        traits=fit_traits(ratings, biases, settings.biases),
        attributes=np.ascontiguousarray(np.hstack([catalogue.numbers, flags]).T),
        new_users=ratings.user_counts == 0,
        new_items=ratings.item_counts == 0,
    )
