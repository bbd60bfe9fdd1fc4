"""Hypotheses H2 to H5: is the gain larger where more was added, or something more different?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from reviews_dag.studies.completeness.accuracy import MEASURES, gains, membership
from reviews_dag.studies.regression.coefficients import Estimate, tested
from reviews_dag.studies.regression.errors import NotEstimableError
from reviews_dag.studies.regression.likelihood import Floats
from reviews_dag.studies.regression.linear import fit_linear

MIN_UNITS = 20
_MIN_RATINGS_PER_VALUE = 10
_EXCHANGES = 100


@dataclass(frozen=True)
class Units:
    """Items, users or attribute values: which test ratings each has, and its moderator."""

    ratings: sparse.csr_array
    moderator: Floats
    overlap: bool = False


@dataclass(frozen=True)
class Moderation:
    """b3 of gain = b0 + b1 x + b2 z + b3 x z, where x marks the more complete data."""

    interaction: Estimate
    cohens_f2: float
    units: int


def units_of_hypotheses(
    test: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, *, filled: bool
) -> dict[str, Units]:
    """The units of H2 to H5, where `after` holds the attribute rows of `before` and more.

    In H4 and H5 a unit is one value of an attribute, as it is to CBMF. `filled` says that the new
    rows fill gaps in known attributes, rather than add attributes.
    """
    items = pd.Index(np.union1d(test["item_id"], after["item_id"]))
    values = pd.MultiIndex.from_frame(after[["attribute", "value"]]).unique().sort_values()
    old, new = (_incidence(rows, items, values) for rows in (before, after))
    added = new - old
    per_item = added.sum(axis=0) / np.maximum(old.sum(axis=0), 1)

    rated, item_ratings = membership(test["item_id"])
    rated_columns = items.get_indexer(rated)
    _, user_ratings = membership(test["user_id"])
    per_rating = per_item[items.get_indexer(test["item_id"])]

    value_ratings = added[:, rated_columns] @ item_ratings
    kept = value_ratings.sum(axis=1) >= _MIN_RATINGS_PER_VALUE
    known = old.sum(axis=1) if filled else old.sum()
    per_value = added.sum(axis=1) / np.maximum(known, 1)
    similarity = (
        _unit_rows(new) @ _unit_rows(old).sum(axis=0) / max(np.count_nonzero(old.sum(axis=1)), 1)
    )
    return {
        "H2": Units(item_ratings, per_item[rated_columns]),
        "H3": Units(user_ratings, user_ratings @ per_rating / user_ratings.sum(axis=1)),
        "H4": Units(value_ratings[kept], per_value[kept], overlap=True),
        "H5": Units(value_ratings[kept], 1 - similarity[kept], overlap=True),
    }


def moderate(
    units: Units, before: Floats, after: Floats, item_ids: pd.Series, seed: int
) -> dict[str, Moderation]:
    """The moderated regression of each measure that changes, from the two models' tallies."""
    count = len(units.moderator)
    if count < MIN_UNITS:
        raise NotEstimableError(f"fewer than {MIN_UNITS} units have enough test ratings")
    if np.unique(units.moderator.round(12), return_counts=True)[1].max() > count - 2:
        raise NotEstimableError("the moderator hardly varies")
    complete, moderator = np.repeat([0.0, 1.0], count), np.tile(units.moderator, 2)
    main_effects = {"complete": complete, "moderator": moderator}
    chance = _error_by_exchange(units, before, after, item_ids, seed) if units.overlap else {}
    found = {}
    for measure, gain in gains(units.ratings @ before, units.ratings @ after).items():
        if gain.min() == gain.max():
            continue
        outcome = np.concatenate([np.zeros(count), gain])
        full = fit_linear(
            outcome, {**main_effects, "interaction": complete * moderator}, robust=True
        )
        interaction = full.coefficients["interaction"]
        if chance.get(measure, 0) > (interaction.std_error or 0):
            interaction = tested(interaction.estimate, chance[measure], _EXCHANGES - 1)
        explained = full.r2 - fit_linear(outcome, main_effects).r2
        found[measure] = Moderation(interaction, explained / max(1 - full.r2, 1e-12), count)
    return found


def _error_by_exchange(
    units: Units, before: Floats, after: Floats, item_ids: pd.Series, seed: int
) -> dict[str, float]:
    """How b3 varies when random items exchange the two models' predictions.

    Attribute values share items, so their gains are not the independent draws that least squares
    takes them for.
    """
    _, item_ratings = membership(item_ids)
    unit_items = (units.ratings @ item_ratings.T).sign()
    old, new = units.ratings @ before, units.ratings @ after
    difference = item_ratings @ (after - before)
    centred = units.moderator - units.moderator.mean()
    random = np.random.default_rng(seed)
    slopes = []
    for _ in range(_EXCHANGES):
        moved = unit_items @ (difference * random.integers(2, size=(len(difference), 1)))
        exchanged = gains(old + moved, new - moved)
        slopes.append([exchanged[name] @ centred / (centred @ centred) for name in MEASURES])
    return dict(zip(MEASURES, np.std(slopes, axis=0).tolist(), strict=True))


def _incidence(rows: pd.DataFrame, items: pd.Index, values: pd.MultiIndex) -> sparse.csr_array:
    value = values.get_indexer(pd.MultiIndex.from_frame(rows[["attribute", "value"]]))
    places = value, items.get_indexer(rows["item_id"])
    return sparse.csr_array((np.ones(len(rows)), places), shape=(len(values), len(items))).sign()


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / np.sqrt(np.maximum(matrix.sum(axis=1), 1))) @ matrix
