"""Four kinds of neighbour of an item. Each is a sparse matrix with a bounded number a row."""

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import (
    Floats,
    Sparse,
    best_per_group,
    positions,
    rows_of,
    tally,
    with_values,
)
from reviews_dag.train.ratings import Ratings

KINDS = ("together", "in_sequence", "explained", "alike")
_SEQUENCE_REACH = 20
_LONGEST_HISTORY = 1_000
_EXPLAINED_ITEMS = 2_500
_HOLDERS_COMPARED = 300


def fit_neighbours(ratings: Ratings) -> list[Sparse]:
    """In the order of KINDS, each scaled so that the average visit passes on a weight of one."""
    # Scoring takes ratings times width steps, so large markets keep fewer neighbours.
    width = int(np.clip(15_000_000 // len(ratings), 12, 150))
    signed = ratings.take(ratings.signed)
    kinds = [
        _together(signed, width),
        _in_sequence(signed, width),
        _explained(signed, width),
        _alike(ratings, width),
    ]
    share = ratings.item_counts / len(ratings)
    return [kind * np.float32(1 / max(float(share @ kind.sum(axis=1)), 1e-9)) for kind in kinds]


def _scaled(matrix: Sparse, by_row: Floats, by_column: Floats) -> Sparse:
    return with_values(matrix, matrix.data * by_row[rows_of(matrix)] * by_column[matrix.indices])


def _together(ratings: Ratings, width: int) -> Sparse:
    """Items that share visitors. A user who visits everything says little about each pair."""
    from reviews_dag.train.product_kernel import strongest_products

    from_latest = ratings.user_counts[ratings.users] - positions(ratings.users)
    visits = ratings.take(from_latest <= _LONGEST_HISTORY).visits
    items, users = ratings.item_counts + 3.0, ratings.user_counts + 1.0
    to_users = _scaled(visits.T.tocsr(), items**-0.7, users**-0.5)
    return strongest_products(to_users, _scaled(visits, users**0, items**-0.3), width)


def _in_sequence(ratings: Ratings, width: int) -> Sparse:
    """Items that one user visits in close succession."""
    from reviews_dag.train.product_kernel import strongest_products

    dated = np.isfinite(ratings.days)
    users, items = ratings.users[dated], ratings.items[dated]
    size = ratings.index.shape[1]
    pairs = sparse.csr_array((size, size), dtype=np.float32)
    for gap in range(1, min(_SEQUENCE_REACH, width // 3) + 1):
        same = users[gap:] == users[:-gap]
        pairs += tally(items[:-gap][same], items[gap:][same], pairs.shape) * np.float32(gap**-0.5)
    counts = ratings.item_counts + 3.0
    scaled = _scaled((pairs + pairs.T).tocsr(), counts**-0.7, counts**-0.3)
    return strongest_products(sparse.eye_array(size, format="csr"), scaled, width)


def _explained(ratings: Ratings, width: int) -> Sparse:
    """Each much-visited item regressed on the others (EASE, Steck 2019), which discounts
    neighbours that only repeat one another."""
    from scipy.linalg import inv

    size = ratings.index.shape[1]
    head = np.argsort(-ratings.item_counts, kind="stable")[:_EXPLAINED_ITEMS]
    visits = ratings.visits[:, head]
    shared = (visits.T @ visits).toarray()
    # The penalty grows with the length of a typical history, as the best one tends to.
    typical = float((ratings.user_counts**2).sum()) / max(len(ratings), 1)
    shared[np.diag_indices(len(head))] += 50 + typical
    inverse = inv(shared, overwrite_a=True, assume_a="pos")
    weights = -inverse / np.diag(inverse)
    kept = min(width, len(head))
    best = np.argpartition(-weights, kept - 1, axis=1)[:, :kept]
    values = np.take_along_axis(weights, best, axis=1)
    rows, places = np.nonzero(values > 1e-6)
    return tally(head[rows], head[best[rows, places]], (size, size), values[rows, places])


def _alike(ratings: Ratings, width: int) -> Sparse:
    """Items with the same uncommon attributes or review words, the better known first."""
    from reviews_dag.train.product_kernel import strongest_products

    size = ratings.index.shape[1]
    words = tally(ratings.items, np.arange(len(ratings)), (size, len(ratings))) @ ratings.words
    parts = [ratings.catalogue.attributes, with_values(words, np.log(words.data))]
    described = sparse.hstack([_unit_rows(part) for part in parts], format="csr")
    described.eliminate_zeros()
    # Comparing all the holders of a common attribute would take time in their square.
    holders = _scaled(described, (ratings.item_counts + 0.1) ** 0.15, np.ones(described.shape[1]))
    kept = best_per_group(holders.indices, holders.data, _HOLDERS_COMPARED)
    columns = tally(
        holders.indices[kept], rows_of(holders)[kept], holders.shape[::-1], holders.data[kept]
    )
    similar = strongest_products(described, columns, width)
    return with_values(similar, similar.data**3)


def _unit_rows(matrix: Sparse) -> Sparse:
    holders = np.bincount(matrix.indices, matrix.data > 0, matrix.shape[1])
    rarity = np.log((matrix.shape[0] + 1) / (holders + 1)) * (holders > 1)
    weighted = _scaled(matrix, np.ones(matrix.shape[0]), rarity)
    lengths = np.sqrt(weighted.power(2).sum(axis=1)) + 1e-9
    return _scaled(weighted, 1 / lengths, np.ones(matrix.shape[1]))
