"""LightGBM's trees as arrays, so that serving needs neither its import time nor its text format."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from reviews_dag.train.arrays import Floats, Integers, blocks

MAX_LEAVES = 12


@dataclass(frozen=True)
class Trees:
    """One row a tree. With leaves numbered from the left, a split whose feature is above its
    threshold rules out the leaves in its bit mask, and the first leaf left is the answer."""

    features: Integers
    thresholds: Floats
    ruled_out: Integers
    leaves: Floats

    def score(self, inputs: Floats) -> Floats:
        """The sum over the trees; `inputs` has one row a feature."""
        total = np.zeros(inputs.shape[1], np.float32)
        for block in blocks(inputs.shape[1], 65_536):
            part = inputs[:, block]
            for tree, leaves in enumerate(self.leaves):
                gone = np.zeros(part.shape[1], np.uint16)
                splits = self.features[tree], self.thresholds[tree], self.ruled_out[tree]
                for feature, threshold, mask in zip(*splits, strict=True):
                    gone |= (part[feature] > threshold) * mask
                total[block] += leaves[_first_left()].take(gone)
        return total


@cache
def _first_left() -> Integers:
    masks = np.arange(2 ** (MAX_LEAVES - 1))
    lowest_clear_bit: Integers = np.log2(~masks & (masks + 1)).astype(np.intp)
    return lowest_clear_bit


def export_trees(structures: list[dict[str, Any]]) -> Trees:
    """From the `tree_structure` entries of a booster's dump, fitted on float32 with no NaN."""
    shape = (len(structures), MAX_LEAVES - 1)
    trees = Trees(
        features=np.zeros(shape, np.int32),
        thresholds=np.zeros(shape, np.float32),
        ruled_out=np.zeros(shape, np.uint16),
        leaves=np.zeros((len(structures), MAX_LEAVES), np.float32),
    )

    def add(tree: int, node: dict[str, Any], first_leaf: int) -> int:
        if "leaf_value" in node:
            trees.leaves[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle = add(tree, node["left_child"], first_leaf)
        threshold = np.float32(node["threshold"])
        if float(threshold) > node["threshold"]:
            threshold = np.nextafter(threshold, np.float32(-np.inf))
        split = tree, node["split_index"]
        trees.features[split], trees.thresholds[split] = node["split_feature"], threshold
        trees.ruled_out[split] = 2**middle - 2**first_leaf
        return add(tree, node["right_child"], middle)

    for tree, structure in enumerate(structures):
        add(tree, structure, 0)
    return trees
