"""A generated market of any size, and the stream of its reviews."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from reviews_dag.synthetic.columns import Indices
from reviews_dag.synthetic.laptop_phrases import LAPTOPS
from reviews_dag.synthetic.phrasebook import Phrasebook
from reviews_dag.synthetic.places import PlacePair, place_pair
from reviews_dag.synthetic.restaurant_phrases import RESTAURANTS
from reviews_dag.synthetic.tastes import Tastes, plant_tastes, rating_drift
from reviews_dag.synthetic.text import Draft, Writer

_PHRASEBOOKS = {"restaurants": RESTAURANTS, "laptops": LAPTOPS}
_BATCH_ROWS = 50_000
_DAY = 86_400
_HISTORY_END = int(np.datetime64("2024-01-01", "s").astype(np.int64))
_REDRAWS = 4


@dataclass(frozen=True)
class ReviewBatch:
    """Reviews, by the numbers of their users and items."""

    numbers: Indices
    users: Indices
    items: Indices
    stars: Indices
    times: pa.Array
    titles: pa.Array
    draft: Draft


@dataclass(frozen=True)
class SyntheticMarket:
    """A market that follows from its sizes and its seed.

    `dynamics` scales the planted drift of ratings; at 0 they do not depend on order or time.
    `small_talk` is the sentences without an opinion for each aspect mentioned; the default gives
    reviews the length of Yelp's.
    """

    items: int = 20
    users: int = 80
    reviews: int = 400
    domain: Literal["restaurants", "laptops"] = "restaurants"
    seed: int = 0
    dynamics: float = 1.0
    small_talk: float = 1.4

    @property
    def phrasebook(self) -> Phrasebook:
        """The domain's styles, aspects and wordings."""
        return _PHRASEBOOKS[self.domain]

    @cached_property
    def places(self) -> PlacePair:
        """The restaurants as the primary and the second portal list them."""
        return place_pair(self.items, shared=0.7, seed=self.seed)

    @cached_property
    def tastes(self) -> Tastes:
        """The planted truth. The first `items` rows are the primary portal's items."""
        random = self.random("tastes")
        if self.domain == "restaurants":
            styles = self.places.styles
        else:
            styles = random.integers(len(self.phrasebook.styles), size=self.items)
        return plant_tastes(random, self.phrasebook, self.users, styles)

    def random(self, purpose: str) -> np.random.Generator:
        """Random numbers for one purpose, which no other draw disturbs."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def history(self) -> Iterator[ReviewBatch]:
        """All reviews of the primary portal, up to the end of 2023."""
        return self._stream("history", np.arange(self.items), self.reviews)

    def second_portal(self, reviews: int) -> Iterator[ReviewBatch]:
        """Reviews of the places in `places.right`; `items` are rows of that table."""
        return self._stream("second portal", self.places.right_places, reviews)

    def new_week(self, reviews: int, week: int = 1) -> Iterator[ReviewBatch]:
        """Further reviews of the primary portal, from the given week after the history."""
        return self._stream(f"week {week}", np.arange(self.items), reviews, week)

    def _stream(
        self, purpose: str, listed: Indices, reviews: int, week: int = 0
    ) -> Iterator[ReviewBatch]:
        random, writer = self.random(purpose), _writer(self.domain)
        popularity = self.random("popularity").lognormal(0, 0.7, len(listed))
        popularity /= popularity.sum()
        ages = self.random("ages").integers(2 * 365, 8 * 365, len(listed)) * _DAY
        counts = random.multinomial(reviews, popularity)
        earlier = (popularity * self.reviews * bool(week)).astype(np.int64)
        ends = np.cumsum(counts)
        # A batch holds whole items, since a rating depends on its place among the item's reviews.
        cuts = np.flatnonzero(np.diff(ends // _BATCH_ROWS)) + 1
        for first, last in itertools.pairwise([0, *cuts, len(listed)]):
            items = np.repeat(np.arange(first, last), counts[first:last])
            if not len(items):
                continue
            numbers = np.arange(len(items)) + ends[first] - counts[first]
            order = numbers - (ends - counts)[items] + earlier[items] + 1
            progress = np.sort(items + random.random(len(items))) - items
            if week:
                open_for = ages[items] + ((week - 1 + progress) * 7 * _DAY).astype(np.int64)
            else:
                open_for = (progress * ages[items]).astype(np.int64)

            shuffled = random.permutation(len(items))
            items, order, open_for = items[shuffled], order[shuffled], open_for[shuffled]
            users = self._visitors(random, listed[items])
            drift = rating_drift(order, open_for // _DAY) * np.float32(self.dynamics)
            visits = self.tastes.visit(random, users, listed[items], drift)
            yield ReviewBatch(
                numbers=numbers + (week << 32),
                users=users,
                items=items,
                stars=visits.stars,
                times=pa.array(_HISTORY_END - ages[items] + open_for, pa.timestamp("s")),
                titles=writer.titles(random, visits.stars),
                draft=writer.draft(random, visits, self.small_talk),
            )

    def _visitors(self, random: np.random.Generator, items: Indices) -> Indices:
        """Users for the visits. As on the portals, few review one item twice."""
        users = self.tastes.visitors(random, items)
        for _ in range(_REDRAWS):
            again = np.ones(len(items), dtype=bool)
            again[np.unique(items * self.users + users, return_index=True)[1]] = False
            if not again.any():
                break
            users[again] = self.tastes.visitors(random, items[again])
        return users


@cache
def _writer(domain: str) -> Writer:
    return Writer(_PHRASEBOOKS[domain])
