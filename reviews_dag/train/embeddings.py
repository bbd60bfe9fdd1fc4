"""Users and items as short unit vectors: from who visits what, and from what items are about."""

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import Floats, Sparse, scaled, tally, with_values
from reviews_dag.train.ratings import Ratings

_CIRCLES = 24
_TOPICS = 40
_POWER_STEPS = 3


def circles(ratings: Ratings, seed: int) -> tuple[Floats, Floats]:
    """Users are close if they visit the same items, and items if the same users visit them."""
    users, items = ratings.user_counts + 1e-9, ratings.item_counts + 1e-9
    visits = scaled(ratings.visits, users**-0.25, items**-0.25)
    places = _principal(visits.T.tocsr(), _CIRCLES, seed)
    return _unit(visits @ _unit(places, axis=0)), _unit(places)


def item_topics(ratings: Ratings, seed: int) -> Floats:
    """Items are close if they share uncommon attributes, or words in their reviews."""
    worded = np.unique(ratings.items[np.diff(ratings.words.indptr) > 0])
    # In a very large market the sample of words misses most items, and aspects stand in.
    enough_words = 2 * len(worded) > np.count_nonzero(ratings.item_counts)
    said = ratings.words if enough_words else ratings.aspects
    by_item = tally(ratings.items, np.arange(len(ratings)), (ratings.index.shape[1], len(ratings)))
    counts = by_item @ with_values(said, said.data > 0)
    parts = [ratings.catalogue.attributes, with_values(counts, np.log1p(counts.data))]
    described = sparse.hstack([by_rarity(part, 2) for part in parts], format="csr")
    rated = 1.0 * (ratings.item_counts > 0)
    described = scaled(described, rated, np.ones(described.shape[1]))
    # The first direction is what all items have in common.
    return _unit(_principal(described, _TOPICS + 1, seed)[:, 1:])


def by_rarity(matrix: Sparse, least_rows: int) -> Sparse:
    """Rows of length one in which rare columns count for more, and the rarest for nothing."""
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    rows = np.count_nonzero(np.diff(matrix.indptr))
    rarity = (np.log((rows + 1) / (holders + 1)) + 0.1) * (holders >= least_rows)
    values = matrix.data * rarity.astype(np.float32)[matrix.indices]
    lengths = np.sqrt(with_values(matrix, values**2).sum(axis=1)) + np.float32(1e-9)
    return with_values(matrix, values / lengths.repeat(np.diff(matrix.indptr)))


def _principal(matrix: Sparse, size: int, seed: int) -> Floats:
    """Each row's coordinates along the leading singular vectors, by randomized iteration."""
    used = np.flatnonzero(abs(matrix).sum(axis=1))
    matrix, coordinates = matrix[used], np.zeros((matrix.shape[0], size), np.float32)
    if len(used):
        basis = np.random.default_rng(seed).standard_normal((len(used), size), np.float32)
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
        variances, turn = np.linalg.eigh(basis.T @ (matrix @ (matrix.T @ basis)))
        coordinates[used, : len(turn)] = (basis @ turn * np.sqrt(variances.clip(0)))[:, ::-1]
    return coordinates


def _unit(vectors: Floats, axis: int = 1) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=axis, keepdims=True) + np.float32(1e-2))
    return unit
