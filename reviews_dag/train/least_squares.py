"""Compiled steps of alternating least squares. Each minimizes the loss exactly over one block."""

import numpy as np
from numba import njit

from reviews_dag.train.arrays import Floats, Integers


@njit(cache=True, fastmath=True)
def _solve(system: Floats, right: Floats) -> None:
    """Cholesky, in place: `right` becomes the solution. LAPACK is slower at these sizes."""
    size = len(right)
    for row in range(size):
        for column in range(row + 1):
            rest = system[row, column]
            for inner in range(column):
                rest -= system[row, inner] * system[column, inner]
            system[row, column] = np.sqrt(rest) if row == column else rest / system[column, column]
        for inner in range(row):
            right[row] -= system[row, inner] * right[inner]
        right[row] /= system[row, row]
    for row in range(size - 1, -1, -1):
        right[row] /= system[row, row]
        for inner in range(row):
            right[inner] -= system[row, inner] * right[row]


@njit(cache=True, fastmath=True, inline="always")
def _add_case(system: Floats, right: Floats, inputs: Floats, target: float) -> None:
    for row in range(len(right)):
        value = inputs[row]
        right[row] += value * target
        for column in range(len(right)):
            system[row, column] += value * inputs[column]


@njit(cache=True, fastmath=True)
def solve_rows(
    starts: Integers,
    others: Integers,
    targets: Floats,
    inputs: Floats,
    penalties: Floats,
    solutions: Floats,
) -> None:
    """One ridge regression a row: row r has the cases starts[r] to starts[r + 1], and a case
    has the inputs of its `others` entry."""
    size = len(penalties)
    system, right = np.empty((size, size)), np.empty(size)
    for row in range(len(starts) - 1):
        right.fill(0)
        if starts[row] + 1 == starts[row + 1]:
            # Most users have one rating, for which there is a closed form.
            other, leverage = others[starts[row]], 1.0
            for place in range(size):
                right[place] = inputs[other, place] / penalties[place]
                leverage += right[place] * inputs[other, place]
            for place in range(size):
                right[place] *= targets[starts[row]] / leverage
        elif starts[row] < starts[row + 1]:
            system.fill(0)
            for case in range(starts[row], starts[row + 1]):
                _add_case(system, right, inputs[others[case]], targets[case])
            for place in range(size):
                system[place, place] += penalties[place]
            _solve(system, right)
        for place in range(size):
            solutions[row, place] = right[place]


@njit(cache=True, fastmath=True)
def sum_per_item(
    users: Integers,
    items: Integers,
    errors: Floats,
    inputs: Floats,
    systems: Floats,
    pulls: Floats,
) -> None:
    """All that the attribute step needs of the ratings: per item, the normal equations for a
    change of its vector."""
    for case in range(len(items)):
        _add_case(systems[items[case]], pulls[items[case]], inputs[users[case]], errors[case])


@njit(cache=True, fastmath=True)
def solve_attributes(
    starts: Integers,
    items: Integers,
    weights: Floats,
    systems: Floats,
    pulls: Floats,
    penalties: Floats,
    vectors: Floats,
) -> None:
    """Moves each attribute's vector in turn to its optimum, keeping `pulls` up to date."""
    size = vectors.shape[1]
    system, step = np.empty((size, size)), np.empty(size)
    for attribute in range(len(vectors)):
        system.fill(0)
        for row in range(size):
            system[row, row] = penalties[attribute, row]
            step[row] = -penalties[attribute, row] * vectors[attribute, row]
        for cell in range(starts[attribute], starts[attribute + 1]):
            item, weight = items[cell], weights[cell]
            for row in range(size):
                step[row] += weight * pulls[item, row]
                for column in range(size):
                    system[row, column] += weight * weight * systems[item, row, column]
        _solve(system, step)
        for row in range(size):
            vectors[attribute, row] += step[row]
        for cell in range(starts[attribute], starts[attribute + 1]):
            item = items[cell]
            for row in range(size):
                change = 0.0
                for column in range(size):
                    change += systems[item, row, column] * step[column]
                pulls[item, row] -= weights[cell] * change
