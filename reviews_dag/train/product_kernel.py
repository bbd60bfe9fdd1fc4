"""A sparse matrix product that keeps only each row's largest values, so it never grows large."""

import numpy as np
from numba import njit

from reviews_dag.train.arrays import Floats, Integers, Sparse, tally


def strongest_products(left: Sparse, right: Sparse, width: int) -> Sparse:
    """The `width` largest cells off the diagonal in each row of `left @ right`, both positive."""
    rows = left.shape[0]
    columns, values = np.zeros((rows, width), np.int32), np.zeros((rows, width), np.float32)
    totals, touched = np.zeros(right.shape[1], np.float32), np.zeros(right.shape[1] + 1, np.int32)
    _multiply(*_parts(left), *_parts(right), totals, touched, columns, values)
    kept = values > 0
    return tally(np.nonzero(kept)[0], columns[kept], (rows, right.shape[1]), values[kept])


def _parts(matrix: Sparse) -> tuple[Integers, Integers, Floats]:
    indices, values = matrix.indices.astype(np.int32), matrix.data.astype(np.float32)
    return matrix.indptr.astype(np.int64), indices, values


@njit(cache=True)
def _multiply(
    left_starts: Integers,
    left_columns: Integers,
    left_values: Floats,
    right_starts: Integers,
    right_columns: Integers,
    right_values: Floats,
    totals: Floats,
    touched: Integers,
    columns: Integers,
    values: Floats,
) -> None:
    for row in range(len(columns)):
        count = 0
        for cell in range(left_starts[row], left_starts[row + 1]):
            middle, weight = left_columns[cell], left_values[cell]
            for other in range(right_starts[middle], right_starts[middle + 1]):
                column = right_columns[other]
                if totals[column] == 0:
                    touched[count] = column
                    count += 1
                totals[column] += weight * right_values[other] + np.float32(1e-30)
        for place in range(count):
            column = touched[place]
            if column != row and totals[column] > values[row, 0]:
                _replace_least(columns[row], values[row], column, totals[column])
            totals[column] = 0


@njit(cache=True)
def _replace_least(columns: Integers, values: Floats, column: int, value: float) -> None:
    """`values` is a binary heap with its least at the root."""
    place = 0
    while 2 * place + 1 < len(values):
        child = 2 * place + 1
        if child + 1 < len(values) and values[child + 1] < values[child]:
            child += 1
        if values[child] >= value:
            break
        columns[place], values[place] = columns[child], values[child]
        place = child
    columns[place], values[place] = column, value
