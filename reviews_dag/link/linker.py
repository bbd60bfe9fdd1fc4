"""Link any number of item tables.

links = link_tables(pd.read_csv("yelp.csv"), pd.read_csv("zagat.csv")).to_pandas()
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from reviews_dag.errors import UserError
from reviews_dag.link.clusters import Clusters
from reviews_dag.link.duplicates import duplicate_groups
from reviews_dag.link.labels import Label
from reviews_dag.link.matching import Matching, match_tables
from reviews_dag.link.options import Method
from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Floats, Records, Rows, prepare_records

NEAR_MISS = 0.02
_MOST_LINKS_PER_ITEM = 100


def link_tables(
    left: pa.Table | pd.DataFrame,
    right: pa.Table | pd.DataFrame,
    *,
    method: Method = "default",
    seed: int = 0,
) -> pa.Table:
    """Find the rows of two item tables that describe the same thing, without labels or set-up.

    The tables may have any columns. The result has `left_id`, `right_id` and `score`, best first;
    ids are the text of a column such as `id` or `item_id`, or else row numbers from 0.
    """
    portals = {
        "left": prepare_records(left, "the left table"),
        "right": prepare_records(right, "the right table"),
    }
    return Linkage(portals, method, seed).links.select(["left_id", "right_id", "score"])


class Linkage:
    """The entities among several portals' items. Of two portals, the earlier one is the left.

    Items are numbered through all portals in turn. Labels override the method.
    """

    def __init__(
        self,
        portals: Mapping[str, Records],
        method: Method = "default",
        seed: int = 0,
        labels: Sequence[Label] = (),
    ) -> None:
        if method not in get_args(Method):
            raise UserError(f"No method {method!r}. Choose one of: {', '.join(get_args(Method))}.")
        self._names = list(portals)
        tables = list(portals.values())
        self._starts = np.cumsum([0, *map(len, tables)])
        self._portals = np.repeat(np.arange(len(tables)), np.diff(self._starts))
        self._ids = pa.concat_arrays([pa.array([], pa.string()), *(t.ids for t in tables)])
        fullest = [duplicate_groups(table) + self._starts[i] for i, table in enumerate(tables)]
        self._fullest: Rows = np.concatenate([np.empty(0, np.int64), *fullest])
        self._matchings: dict[tuple[int, int], Matching] = {}
        for sides in combinations(range(len(tables)), 2):
            items = self._items(sides)
            pair = TablePair(tables[sides[0]], tables[sides[1]])
            self._matchings[sides] = match_tables(pair, self._fullest[items] == items, method, seed)
        self._verdicts, self.unknown_labels = self._locate(labels)
        self._entities = self._cluster()

    @cached_property
    def entities(self) -> pa.Table:
        """`portal`, `item_id` and a `cluster` number for every item."""
        portals = pa.array(self._names, pa.string()).take(self._portals)
        return pa.table({"portal": portals, "item_id": self._ids, "cluster": self._entities})

    @cached_property
    def links(self) -> pa.Table:
        """Every pair of items of one entity in two portals, best first."""
        links = self._pair_table(self._links)
        order = [("score", "descending"), *((name, "ascending") for name in links.column_names[:4])]
        return links.sort_by(order)

    @cached_property
    def candidates(self) -> pa.Table:
        """The method's own links, its near misses and each unlinked item's best pair."""
        pairs = self._pairs
        linked = np.zeros(len(self._ids), bool)
        linked[pairs.left[pairs.accepted]] = linked[pairs.right[pairs.accepted]] = True
        ranked = pairs.sort_values("score", ascending=False, kind="stable")
        best = (~ranked.duplicated("left") & ~linked[ranked.left]) | (
            ~ranked.duplicated("right") & ~linked[ranked.right]
        )
        kept = ranked[best | ranked.accepted | (ranked.score >= NEAR_MISS)]
        return self._pair_table(kept).append_column("linked", pa.array(kept.accepted))

    def evidence(self, near_misses: bool = False) -> Iterator[pa.Table]:
        """What each attribute says about each link, for one pair of portals at a time."""
        pairs = self._links
        if near_misses:
            pairs = pd.concat([pairs, self._pairs[self._pairs.score >= NEAR_MISS]])
        pairs = pairs[["left", "right"]].drop_duplicates().sort_values(["left", "right"])
        left, right = pairs.left.to_numpy(), pairs.right.to_numpy()
        for (one, other), matching in self._matchings.items():
            here = (self._portals[left] == one) & (self._portals[right] == other)
            first = left[here] - self._starts[one]
            second = right[here] - self._starts[other] + matching.tables.left_size
            if here.any() and (rows := matching.evidence(first, second)).num_rows:
                rows = rows.add_column(0, "left_portal", pa.repeat(self._names[one], len(rows)))
                yield rows.add_column(2, "right_portal", pa.repeat(self._names[other], len(rows)))

    def _items(self, sides: tuple[int, int]) -> Rows:
        return np.concatenate([np.arange(self._starts[i], self._starts[i + 1]) for i in sides])

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        """All candidate pairs, in item numbers."""
        types = {"left": int, "right": int, "score": float, "accepted": bool, "twin": int}
        frames = [pd.DataFrame({name: np.empty(0, kind) for name, kind in types.items()})]
        for sides, matching in self._matchings.items():
            items, decisions = self._items(sides), matching.decisions
            twins = np.where(decisions.twins < 0, -1, items[decisions.twins])
            columns = (items[matching.first], items[matching.second], decisions.scores)
            values = (*columns, decisions.accepted, twins)
            frames.append(pd.DataFrame(dict(zip(types, values, strict=True))))
        return pd.concat(frames, ignore_index=True)

    def _locate(self, labels: Sequence[Label]) -> tuple[dict[tuple[int, int], Label], list[Label]]:
        """The labels by their items' numbers, the last one winning; and those of unknown items."""
        if not labels:
            return {}, []
        portals = (self._names[portal] for portal in self._portals)
        numbers = {key: n for n, key in enumerate(zip(portals, self._ids.tolist(), strict=True))}
        known, unknown = {}, []
        for label in labels:
            if label.left in numbers and label.right in numbers:
                one, other = sorted([numbers[label.left], numbers[label.right]])
                known[one, other] = label
            else:
                unknown.append(label)
        return known, unknown

    def _cluster(self) -> Rows:
        """Labels come first, then duplicates, then links from the surest down, then copies."""
        clusters = Clusters(self._portals)
        clusters.obey(self._verdicts)
        for item in np.flatnonzero(self._fullest != np.arange(len(self._fullest))).tolist():
            clusters.join(int(self._fullest[item]), item)
        accepted = self._pairs[self._pairs.accepted]
        accepted = accepted.iloc[np.lexsort((-accepted.score, accepted.twin >= 0))]
        for link in zip(accepted.left, accepted.right, accepted.twin, strict=True):
            clusters.link(*link)
        return clusters.labels()

    @cached_property
    def _links(self) -> pd.DataFrame:
        entities = self._entities
        items = pd.DataFrame({"entity": entities, "item": np.arange(len(entities))})
        groups = dict(iter(items.groupby(self._portals)))
        frames = [pd.DataFrame({"entity": [], "item_x": [], "item_y": []}, dtype=np.int64)]
        for one, other in combinations(groups, 2):
            self._refuse_explosion(groups[one].entity, groups[other].entity)
            frames.append(groups[one].merge(groups[other], on="entity"))
        links = pd.concat(frames).rename(columns={"item_x": "left", "item_y": "right"})
        return links.assign(score=self._scores(links.left.to_numpy(), links.right.to_numpy()))

    def _refuse_explosion(self, lefts: pd.Series, rights: pd.Series) -> None:
        size = len(self._entities)
        rows = np.bincount(lefts, minlength=size) * np.bincount(rights, minlength=size)
        if rows.sum() > max(1_000_000, _MOST_LINKS_PER_ITEM * size):
            raise UserError(
                f"Items such as {self._ids[int(rows.argmax())].as_py()!r} are repeated so often "
                f"on both sides that their links would fill {rows.sum():,} rows. Keep one row for "
                "each item, or add a column that tells them apart."
            )

    def _scores(self, left: Rows, right: Rows) -> Floats:
        """A link's own score, or for one that only follows from others, its entity's weakest."""
        size, entities = len(self._entities), self._entities
        accepted = self._pairs[self._pairs.accepted]
        accepted = accepted[entities[accepted.left] == entities[accepted.right]]
        weakest = np.ones(size)
        np.minimum.at(weakest, entities[accepted.left], accepted.score.to_numpy())
        own = pd.Series(accepted.score.to_numpy(), accepted.left * size + accepted.right)
        scores = own.reindex(self._fullest[left] * size + self._fullest[right]).to_numpy()
        scores = np.where(np.isnan(scores), weakest[entities[left]], scores)
        labelled = np.isin(
            left * size + right, [one * size + other for one, other in self._verdicts]
        )
        return np.where(labelled, 1.0, scores)

    def _pair_table(self, pairs: pd.DataFrame) -> pa.Table:
        columns: dict[str, pa.ChunkedArray] = {}
        for side in ("left", "right"):
            items = self.entities.take(pairs[side].to_numpy())
            columns |= {f"{side}_portal": items["portal"], f"{side}_id": items["item_id"]}
        return pa.table({**columns, "score": pairs.score.to_numpy().round(6)})
