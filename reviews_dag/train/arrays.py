"""Array types and the few array operations that the models share."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array


def sigmoid(log_odds: Floats) -> Floats:
    chance: Floats = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
    return chance


def logit(chance: Floats) -> Floats:
    log_odds: Floats = np.log(chance) - np.log1p(-chance)
    return log_odds


def log_losses(outcome: Flags, chance: Floats) -> Floats:
    losses: Floats = -np.log(np.clip(np.where(outcome, chance, 1 - chance), 1e-7, 1))
    return losses


def blocks(length: int, size: int) -> Iterator[slice]:
    """Slices that cover `length` rows; one empty slice for none, so results keep their shape."""
    return (slice(start, start + size) for start in range(0, max(length, 1), size))


def tally(
    rows: Integers, columns: Integers, shape: tuple[int, int], weights: Floats | None = None
) -> Sparse:
    """A matrix in which the weights, by default ones, of repeated cells add up."""
    values = np.ones(len(rows), np.float32) if weights is None else weights.astype(np.float32)
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def with_values(matrix: Sparse, values: NDArray[Any]) -> Sparse:
    """The same cells with other values."""
    cells = (values.astype(np.float32), matrix.indices, matrix.indptr)
    return sparse.csr_array(cells, matrix.shape)


def rows_of(matrix: Sparse) -> Integers:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def scaled(matrix: Sparse, by_row: Floats, by_column: Floats) -> Sparse:
    return with_values(matrix, matrix.data * by_row[rows_of(matrix)] * by_column[matrix.indices])


def paired_products(
    left: Floats, left_rows: Integers, right: Floats, right_rows: Integers
) -> Floats:
    """The dot product of each pair of rows, in blocks that stay in the processor's cache."""
    products = np.empty(len(left_rows), np.float32)
    for block in blocks(len(products), 4_096):
        pair = left.take(left_rows[block], 0), right.take(right_rows[block], 0)
        products[block] = np.einsum("nf,nf->n", *pair)
    return products


def values_at(matrix: Sparse, rows: Integers, columns: Integers) -> Floats:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0, np.float32)


def positions(groups: Integers) -> Integers:
    """Each element's place, from 0, within its run of equal values in sorted `groups`."""
    counts = np.bincount(groups)
    places: Integers = np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
    return places


def best_per_group(groups: Integers, scores: Floats, count: int) -> Integers:
    """Where each group's `count` highest scores are, by group and then best first."""
    # One integer sort does the work of a lexical sort at a fraction of its time.
    bits = (-scores).astype(np.float32).view(np.int32)
    ascending = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    order = np.argsort((groups.astype(np.int64) << 32) + ascending, kind="stable")
    return order[positions(groups[order]) < count]
