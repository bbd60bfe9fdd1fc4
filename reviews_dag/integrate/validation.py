"""Choose a method for each attribute by hiding known values and restoring them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviews_dag.integrate.catalogue import Attribute, Catalogue, Marks, Matrix, Rows
from reviews_dag.integrate.methods import Imputer
from reviews_dag.integrate.options import Method
from reviews_dag.progress import track

_MASKED_SHARE = 0.4
_REPORTED_ITEMS = 800
_CHOOSING_CELLS = 3000
_KNN_DONORS = 3000
_KNN_EXTRA_FEATURES = 100


@dataclass(frozen=True)
class Trial:
    """The method chosen for an attribute, and each method's losses on other masked cells."""

    chosen: Method
    losses: dict[str, NDArray[np.float64]]


def try_methods(imputer: Imputer, positions: list[int], seed: int) -> dict[int, Trial]:
    """Mask known values. Some of their items choose the method, and the rest judge it."""
    catalogue, random = imputer.catalogue, np.random.default_rng(seed)
    hidden = _realistic_mask(imputer, positions, random)
    masked = Imputer(catalogue.without(hidden), seed)
    described = random.permutation(np.flatnonzero(hidden[:, positions].any(axis=1)))
    judges = np.sort(described[: min(_REPORTED_ITEMS, len(described) // 2)])
    peer = knn_estimates(masked.catalogue, judges, _KNN_DONORS, seed)
    trials = {}
    for position in track(positions, "trying imputation methods"):
        attribute = catalogue.attributes[position]
        judging = hidden[judges, position]
        choosing = np.setdiff1d(np.flatnonzero(hidden[:, position]), judges)
        choosing = random.permutation(choosing)[:_CHOOSING_CELLS]
        rows = np.concatenate([choosing, judges[judging]])
        losses = {
            method: attribute.losses(masked.estimate(method, position, rows), rows)
            for method in imputer.methods(position)
        }
        chosen = _choose({method: loss[: len(choosing)] for method, loss in losses.items()})
        reported = {str(method): loss[len(choosing) :] for method, loss in losses.items()}
        reported["knn_imputer"] = attribute.losses(peer[position][judging], judges[judging])
        trials[position] = Trial(chosen, reported)
    return trials


def error_of(attribute: Attribute, losses: NDArray[np.float64]) -> float:
    """The root mean squared error of a number; for the others, the mean loss."""
    return float(np.sqrt(losses.mean()) if attribute.kind == "number" else losses.mean())


def knn_estimates(catalogue: Catalogue, rows: Rows, donors: int, seed: int) -> list[Matrix]:
    """What scikit-learn's KNNImputer makes of these items, for each attribute.

    It compares all pairs, so it gets a bounded sample of donors.
    """
    from sklearn.impute import KNNImputer

    sample = np.random.default_rng(seed).permutation(len(catalogue))[:donors]
    items = np.concatenate([rows, sample])
    blocks, scales = [], []
    for attribute in catalogue.attributes:
        values, known = attribute.dense(items), attribute.known[items]
        is_number = attribute.kind == "number" and known.any()
        scales.append(2 * float(values[known].std()) or 1.0 if is_number else 1.0)
        values[~known] = np.nan
        blocks.append(values / scales[-1])
    holders = np.bincount(catalogue.features.indices, minlength=len(catalogue.owners))
    extra = np.argsort(-holders * (catalogue.owners < 0), kind="stable")[:_KNN_EXTRA_FEATURES]
    extra = extra[catalogue.owners[extra] < 0]
    table = np.hstack([*blocks, catalogue.features[items][:, extra].toarray()])
    filled = table[: len(rows)]
    if len(rows):
        filled = KNNImputer(keep_empty_features=True).fit(table[len(rows) :]).transform(filled)
    parts = np.split(filled, np.cumsum([block.shape[1] for block in blocks]), axis=1)
    return [part * scale for part, scale in zip(parts, scales, strict=False)]


def _realistic_mask(imputer: Imputer, positions: list[int], random: np.random.Generator) -> Marks:
    """Give some items the gaps of an item that needs filling, since values go missing together."""
    known = imputer.catalogue.known
    hidden = np.zeros_like(known)
    items = random.permutation(len(known))[: int(_MASKED_SHARE * len(known))]
    for position, rows in zip(positions, np.array_split(items, len(positions)), strict=True):
        hidden[rows] = known[rows] & ~known[random.choice(imputer.gaps(position), len(rows))]
    return hidden


def _choose(losses: dict[Method, NDArray[np.float64]]) -> Method:
    """The method with the least loss, the simplest on a tie.

    A few masked values mislead easily, so rivals of the regression lose half a standard error.
    """
    incumbent = losses.get("regression", losses["mean_mode"])

    def merit(method: Method) -> float:
        gains = incumbent - losses[method]
        return float(gains.sum() - 0.5 * np.sqrt((gains**2).sum()))

    return max(losses, key=merit)
