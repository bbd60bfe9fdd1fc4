"""Join items into entities, so that links among any number of portals agree with each other."""

from collections.abc import Mapping, Sequence

import numpy as np

from reviews_dag.errors import UserError
from reviews_dag.link.labels import Label
from reviews_dag.link.records import Rows


class Clusters:
    """Disjoint sets of items. Each set knows its portals, and the items that may not join it."""

    def __init__(self, portals: Rows) -> None:
        self._parent = list(range(len(portals)))
        self._portal_bits = [1 << portal for portal in portals.tolist()]
        self._own_bit = self._portal_bits.copy()
        self._barred: dict[int, list[int]] = {}

    def find(self, item: int) -> int:
        """The item that stands for this item's set."""
        parent = self._parent
        while parent[item] != item:
            parent[item] = parent[parent[item]]
            item = parent[item]
        return item

    def obey(self, labels: Mapping[tuple[int, int], Label]) -> None:
        """Join the labelled matches, and keep the other labelled pairs apart for good."""
        for (one, other), label in labels.items():
            if not label.is_match:
                self._barred.setdefault(self.find(one), []).append(other)
                self._barred.setdefault(self.find(other), []).append(one)
        for pair, label in labels.items():
            if label.is_match and not self.join(*pair):
                raise UserError(
                    f"The labels contradict each other: {label} is a match, but through other "
                    "matches it joins two items that are labelled as different."
                )

    def join(self, one: int, other: int) -> bool:
        """Merge two sets unless they are kept apart. True if they are now one."""
        one, other = self.find(one), self.find(other)
        if one == other:
            return True
        if one in self._barred and other in map(self.find, self._barred[one]):
            return False
        self._parent[other] = one
        self._portal_bits[one] |= self._portal_bits[other]
        if other in self._barred:
            self._barred.setdefault(one, []).extend(self._barred.pop(other))
        return True

    def link(self, one: int, other: int, twin: int = -1) -> None:
        """Merge two sets only if no portal is in both.

        `twin` is an item that one of the two copies. While it is in one of the sets, its portal
        may be in both.
        """
        one, other = self.find(one), self.find(other)
        in_both = self._portal_bits[one] & self._portal_bits[other]
        if twin >= 0 and self.find(twin) in (one, other):
            in_both &= ~self._own_bit[twin]
        if not in_both:
            self.join(one, other)

    def labels(self) -> Rows:
        """For each item, a number that its set shares."""
        labels = np.array(self._parent, np.int64)
        while not np.array_equal(labels, higher := labels[labels]):
            labels = higher
        return labels


def refuse_contradictions(labels: Sequence[Label]) -> None:
    """Fail unless some grouping of the items satisfies every label."""
    items = {item for label in labels for item in label.pair}
    numbers = {item: number for number, item in enumerate(items)}
    pairs = {(numbers[label.left], numbers[label.right]): label for label in labels}
    Clusters(np.zeros(len(numbers), np.int64)).obey(pairs)
