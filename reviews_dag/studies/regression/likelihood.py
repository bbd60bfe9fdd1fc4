"""Likelihood and exact derivatives of P(level <= j) = F(design . coefficients[j]).

Every step between two levels has its own row of coefficients. Models with shared slopes are linear
restrictions of this one, so they need no derivatives of their own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Link = Literal["logit", "probit"]

# Keeps a block's temporaries in the processor's cache.
_BLOCK_ROWS = 8192
# Stands in for the infinite bounds of the lowest and the highest level.
_FAR = 600.0
# Neighbouring curves are pushed apart from this distance on, so that they never quite touch.
_CROSSING_MARGIN = 1e-3


@dataclass(frozen=True)
class Derivatives:
    """A value with its gradient (steps x columns) and curvature (that shape twice, negated)."""

    value: float
    gradient: Floats
    information: Floats


@dataclass(frozen=True)
class _Block:
    level: int
    rows: slice
    probability: Floats
    # Derivatives of the log-probability by the bound above (+) and below (-) the level.
    above: Floats
    below: Floats
    above_bend: Floats
    below_bend: Floats


class OrderedLikelihood:
    """The likelihood of levels 0, 1, ... for a design whose rows are sorted by level."""

    def __init__(self, design: Floats, level_counts: Integers, link: Link) -> None:
        self.design = design
        self.link = link
        self.steps = len(level_counts) - 1
        self._starts = np.concatenate([[0], np.cumsum(level_counts)])

    def derivatives(self, coefficients: Floats) -> Derivatives | None:
        """The log-likelihood, or None where some row's own level would be impossible."""
        value = 0.0
        gradient = np.zeros_like(coefficients)
        information = np.zeros(coefficients.shape * 2)
        for block in self._blocks(coefficients):
            if not block.probability.min() > 0:
                return None
            value += np.log(block.probability).sum()
            design, upper, lower = self.design[block.rows], block.level, block.level - 1
            if upper < self.steps:
                gradient[upper] += block.above @ design
                weights = block.above * (block.above - block.above_bend)
                information[upper, :, upper] += (design.T * weights) @ design
            if lower >= 0:
                gradient[lower] -= block.below @ design
                weights = block.below * (block.below + block.below_bend)
                information[lower, :, lower] += (design.T * weights) @ design
            if lower >= 0 and upper < self.steps:
                shared = (design.T * (block.above * block.below)) @ design
                information[upper, :, lower] -= shared
                information[lower, :, upper] -= shared
        return Derivatives(value, gradient, information)

    def crossing_penalty(self, coefficients: Floats, weight: float) -> Derivatives:
        """Minus the squared overlap of neighbouring curves: zero where all rows are in order."""
        value = 0.0
        gradient = np.zeros_like(coefficients)
        information = np.zeros(coefficients.shape * 2)
        for step, difference in enumerate(np.diff(coefficients, axis=0)):
            overlap = _CROSSING_MARGIN - self.design @ difference
            design, overlap = self.design[overlap > 0], overlap[overlap > 0]
            value -= weight * (overlap @ overlap) / 2
            force, stiffness = weight * overlap @ design, weight * design.T @ design
            gradient[step] -= force
            gradient[step + 1] += force
            for first, second in ((step, step + 1), (step + 1, step)):
                information[first, :, first] += stiffness
                information[first, :, second] -= stiffness
        return Derivatives(value, gradient, information)

    def by_level(self, coefficients: Floats) -> Floats:
        """The log-likelihood of each level's rows."""
        values = np.zeros(self.steps + 1)
        for block in self._blocks(coefficients):
            values[block.level] += np.log(block.probability).sum()
        return values

    def cluster_scores(self, coefficients: Floats, clusters: Integers) -> Floats:
        """The gradient of each cluster's rows, flattened. Clusters are numbered from 0."""
        count = int(clusters.max()) + 1
        above, below = np.empty((2, len(clusters)))
        for block in self._blocks(coefficients):
            above[block.rows], below[block.rows] = block.above, block.below
        scores = []
        for step in range(self.steps):
            first, middle, last = self._starts[step : step + 3]
            weights = np.concatenate([above[first:middle], -below[middle:last]])
            places = (clusters[first:last], np.arange(last - first))
            members = sparse.coo_array((weights, places), shape=(count, last - first))
            scores.append(members @ self.design[first:last])
        return np.hstack(scores)

    def _blocks(self, coefficients: Floats) -> Iterator[_Block]:
        for level in range(self.steps + 1):
            end = self._starts[level + 1]
            for start in range(self._starts[level], end, _BLOCK_ROWS):
                rows = slice(start, min(start + _BLOCK_ROWS, end))
                design = self.design[rows]
                far = np.full(len(design), _FAR)
                upper = design @ coefficients[level] if level < self.steps else far
                lower = design @ coefficients[level - 1] if level > 0 else -far
                yield self._block(level, rows, upper, lower)

    def _block(self, level: int, rows: slice, upper: Floats, lower: Floats) -> _Block:
        # Mirroring the right tail avoids subtracting two numbers that are both nearly 1.
        side = np.where(upper + lower > 0, -1.0, 1.0)
        upper_share, upper_density, upper_bend = self._distribution(side * upper)
        lower_share, lower_density, lower_bend = self._distribution(side * lower)
        probability = side * (upper_share - lower_share)
        inverse = 1 / np.maximum(probability, np.finfo(float).tiny)
        above, below = upper_density * inverse, lower_density * inverse
        return _Block(level, rows, probability, above, below, side * upper_bend, side * lower_bend)

    def _distribution(self, bound: Floats) -> tuple[Floats, Floats, Floats]:
        """The distribution function, the density, and the slope of the density's logarithm."""
        if self.link == "logit":
            share = 1 / (1 + np.exp(-np.clip(bound, -_FAR, _FAR)))
            return share, share * (1 - share), 1 - 2 * share
        return special.ndtr(bound), np.exp(-bound * bound / 2) / np.sqrt(2 * np.pi), -bound
