"""Each item's most similar items, without comparing all pairs."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reviews_dag.integrate.catalogue import Matrix

NEIGHBOURS = 30
_DIMENSIONS = 48
_GROUP_SIZE = 1500
_PARTITIONS = 2


def similar_items(features: sparse.csr_array, seed: int) -> NDArray[np.int32]:
    """For each row the rows nearest to it, nearest first.

    Rows are halved along random directions into groups of bounded size, and compared exactly within
    their group. A second partition recovers neighbours that the first one parted.
    """
    random = np.random.default_rng(seed)
    points = _embed(features, seed)
    count = min(NEIGHBOURS, len(points) - 1)
    partitions = 1 if len(points) <= _GROUP_SIZE else _PARTITIONS
    found = np.empty((len(points), partitions * count), np.int32)
    nearness = np.empty(found.shape, np.float32)
    for partition in range(partitions):
        columns = slice(partition * count, (partition + 1) * count)
        for group in _groups(points, random):
            cosines = points[group] @ points[group].T
            np.fill_diagonal(cosines, -np.inf)
            best = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
            found[group, columns] = group[best]
            nearness[group, columns] = np.take_along_axis(cosines, best, axis=1)
    order = np.argsort(found, axis=1, kind="stable")
    found = np.take_along_axis(found, order, axis=1)
    nearness = np.take_along_axis(nearness, order, axis=1)
    nearness[:, 1:][found[:, 1:] == found[:, :-1]] = -np.inf
    return np.take_along_axis(
        found, np.argsort(-nearness, axis=1, kind="stable")[:, :count], axis=1
    )


def _embed(features: sparse.csr_array, seed: int) -> Matrix:
    """Unit vectors of the TF-IDF features, in few dimensions."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    holders = np.maximum((features > 0).sum(axis=0), 1)
    rarity = np.log1p(features.shape[0] / holders).astype(np.float32)
    weighted = normalize(features @ sparse.diags_array(rarity))
    if weighted.shape[1] <= _DIMENSIONS:
        return np.asarray(weighted.toarray())
    _, _, axes = randomized_svd(weighted, _DIMENSIONS, n_iter=2, random_state=seed)
    return np.asarray(normalize(weighted @ axes.T), np.float32)


def _groups(points: Matrix, random: np.random.Generator) -> list[NDArray[np.int64]]:
    groups = [np.arange(len(points))]
    while len(groups[0]) > _GROUP_SIZE:
        halves = []
        for group in groups:
            one, other = points[random.choice(group, 2, replace=False)]
            halves += np.array_split(
                group[np.argsort(points[group] @ (one - other), kind="stable")], 2
            )
        groups = halves
    return groups
