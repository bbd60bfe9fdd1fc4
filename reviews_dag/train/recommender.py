"""Everything fitted for a market: rating models, aspect profiles, and top lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviews_dag.errors import UserError
from reviews_dag.train.archive import load_model, save_model
from reviews_dag.train.arrays import Flags, Floats, Integers, best_per_group, blocks, positions
from reviews_dag.train.models import Model, RatingModels, fit_rating_models, refit_members
from reviews_dag.train.options import ModelName, TrainOptions
from reviews_dag.train.ratings import Index, Ratings
from reviews_dag.train.settings import ModelSettings
from reviews_dag.train.stack import STACK_ROWS
from reviews_dag.train.tables import MODEL_FILE
from reviews_dag.train.visits import Candidates, Visits, fit_visits

LIST_LENGTH = 10
_SHORTLIST_PER_PLACE = 2.5
_FAVOURITES = 50
_USERS_A_BLOCK = 2_000


class TopLists(NamedTuple):
    """One entry a user and rank. `rows` counts the users asked about; ranks start at 1."""

    rows: Integers
    ranks: Integers
    items: Integers
    rating: Floats
    p_like: Floats


@dataclass(frozen=True)
class Recommender:
    """`eligible` marks the items that are open, have enough reviews and are no duplicates."""

    index: Index
    models: RatingModels
    visits: Visits
    default: ModelName
    mean_rating: float
    like_share: float
    eligible: Flags
    keep_to_area: bool
    quality_weight: float

    def model(self, name: ModelName | None = None) -> Model:
        return self.models.model(name or self.default)

    def top_lists(
        self,
        users: Integers,
        count: int = LIST_LENGTH,
        among: Flags | None = None,
        anywhere: bool = False,
        model: ModelName | None = None,
    ) -> Iterator[TopLists]:
        """The best unrated items, for one block of users after another.

        Only a shortlist of likely visits goes to the rating model. A user whose areas have
        nothing left gets a list from anywhere.
        """
        allowed = self.eligible if among is None else self.eligible & among
        shortlist = int(max(count, LIST_LENGTH) * _SHORTLIST_PER_PLACE)
        favourites = self.visits.favourites(allowed, max(_FAVOURITES, count))
        keep_to_area = self.keep_to_area and not anywhere
        for block in blocks(len(users), _USERS_A_BLOCK):
            some = users[block]
            found = self.visits.candidates(some, allowed, favourites, keep_to_area).best(shortlist)
            found = self._completed(found, some, allowed, count, keep_to_area)
            rows, items, scores = found.best(shortlist)
            rating, p_like = self.model(model).predict(some[rows], items)
            best = best_per_group(rows, scores + self.quality_weight * np.log(p_like), count)
            ranks = positions(rows[best]) + 1
            yield TopLists(rows[best] + block.start, ranks, items[best], rating[best], p_like[best])

    def _completed(
        self, found: Candidates, users: Integers, allowed: Flags, count: int, keep_to_area: bool
    ) -> Candidates:
        """Looks further for users who have rated the favourites, then for those with nothing."""
        rated = np.diff(self.visits.history[users].indptr)
        for least, near in ((count, keep_to_area), (1, False)):
            short = np.bincount(found.rows, minlength=len(users)) < least
            if least > 1:
                short &= rated > _FAVOURITES - count
            if short.any():
                favourites = self.visits.favourites(allowed, int(rated.max()) + count)
                more = self.visits.candidates(users[short], allowed, favourites, near)
                more = more._replace(rows=np.flatnonzero(short)[more.rows])
                kept = ~short[found.rows]
                found = Candidates._make(
                    np.concatenate([old[kept], new]) for old, new in zip(found, more, strict=True)
                )
        return found

    def save(self, folder: Path) -> None:
        save_model(self, folder / MODEL_FILE)


def load_recommender(folder: Path) -> Recommender | None:
    """None for the empty folder of a market without ratings."""
    if not (folder / MODEL_FILE).exists():
        return None
    try:
        return load_model(Recommender, folder / MODEL_FILE)
    except KeyError as error:
        raise UserError(
            "Another version of reviews-dag fitted this model. Run it again."
        ) from error


def fit_recommender(
    ratings: Ratings,
    settings: ModelSettings,
    options: TrainOptions,
    seed: int,
    trained: Recommender | None = None,
) -> Recommender:
    """The stack learns from a bounded number of rows. In a market so large that `trained`, fitted
    on its training rows, has had that many, its stack is kept and all beneath it is refitted."""
    from threadpoolctl import threadpool_limits

    # With several threads, the last digits of a matrix product depend on how many there are.
    with threadpool_limits(1):
        if trained is not None and len(ratings) >= 2 * STACK_ROWS:
            items = trained.index.items([*ratings.index.item_ids.to_pylist(), None])
            models = refit_members(trained.models, items, ratings, settings, seed)
        else:
            models = fit_rating_models(ratings, settings, seed)
        visits = fit_visits(ratings, settings.visits, seed)
    automatic: ModelName = "stack" if settings.stack.beats_biases else "biases"
    return Recommender(
        index=ratings.index,
        models=models,
        visits=visits,
        default=automatic if options.model == "auto" else options.model,
        mean_rating=float(ratings.stars.mean()),
        like_share=float(ratings.liked.mean()),
        eligible=eligible_items(ratings, options.min_reviews),
        keep_to_area=options.keep_to_area,
        quality_weight=options.quality_weight,
    )


def eligible_items(ratings: Ratings, min_reviews: int) -> Flags:
    is_main = ratings.main_listings == np.arange(ratings.index.shape[1])
    counts = np.where(is_main & ~ratings.catalogue.closed, ratings.item_counts, 0)
    counts[-1] = 0
    enough_for_lists = np.sort(counts)[::-1][: 2 * LIST_LENGTH]
    least = enough_for_lists[enough_for_lists > 0].min(initial=min_reviews)
    eligible: Flags = counts >= least
    return eligible
