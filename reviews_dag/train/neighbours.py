"""Three kinds of neighbour of an item. Each is a sparse matrix with a bounded number a row."""

import numpy as np
from scipy import sparse

from reviews_dag.train.arrays import Sparse, positions, scaled, tally
from reviews_dag.train.ratings import Ratings

KINDS = ("together", "in_sequence", "explained")
_SEQUENCE_REACH = 20
_LONGEST_HISTORY = 1_000
_EXPLAINED_ITEMS = 2_500


def fit_neighbours(ratings: Ratings) -> list[Sparse]:
    """In the order of KINDS, each scaled so that the average visit passes on a weight of one."""
    # Scoring takes ratings times width steps, so large markets keep fewer neighbours.
    width = int(np.clip(15_000_000 // len(ratings), 12, 150))
    signed = ratings.take(ratings.signed)
    kinds = [fit(signed, width) for fit in (_together, _in_sequence, _explained)]
    share = ratings.item_counts / len(ratings)
    return [kind * np.float32(1 / max(float(share @ kind.sum(axis=1)), 1e-9)) for kind in kinds]


def _together(ratings: Ratings, width: int) -> Sparse:
    """Items that share visitors. A user who visits everything says little about each pair."""
    from reviews_dag.train.product_kernel import strongest_products

    from_latest = ratings.user_counts[ratings.users] - positions(ratings.users)
    visits = ratings.take(from_latest <= _LONGEST_HISTORY).visits
    items, users = ratings.item_counts + 3.0, ratings.user_counts + 1.0
    to_users = scaled(visits.T.tocsr(), items**-0.7, users**-0.5)
    return strongest_products(to_users, scaled(visits, users**0, items**-0.3), width)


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
    close = scaled((pairs + pairs.T).tocsr(), counts**-0.7, counts**-0.3)
    return strongest_products(sparse.eye_array(size, format="csr"), close, width)


def _explained(ratings: Ratings, width: int) -> Sparse:
    """Each much-visited item regressed on the others (EASE, Steck 2019), which discounts
    neighbours that only repeat one another."""
    from scipy.linalg import inv

    size = ratings.index.shape[1]
    head = np.argsort(-ratings.item_counts, kind="stable")[:_EXPLAINED_ITEMS]
    head = head[: max(1, np.count_nonzero(ratings.item_counts > 1))]
    visits = ratings.visits[:, head]
    shared = (visits.T @ visits).toarray()
    # The penalty grows with the length of a typical history, as the best one tends to.
    typical = float((ratings.user_counts**2).sum()) / max(len(ratings), 1)
    shared[np.diag_indices(len(head))] += 150 + typical / 2
    inverse = inv(shared, overwrite_a=True, assume_a="pos")
    weights = -inverse / np.diag(inverse)
    kept = min(width, len(head))
    best = np.argpartition(-weights, kept - 1, axis=1)[:, :kept]
    values = np.take_along_axis(weights, best, axis=1)
    rows, places = np.nonzero(values > 1e-6)
    return tally(head[rows], head[best[rows, places]], (size, size), values[rows, places])
