"""One portal's items and attributes as matrices."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Rows = NDArray[np.int64]
Matrix = NDArray[np.float32]
Marks = NDArray[np.bool_]
Kind = Literal["number", "choice", "set"]

_IDENTITY = re.compile(
    r"(?:^|[\W_])(?:name|title|year|phone|address|street|zip|postal|city|neighbou?rhood|country"
    r"|lat|latitude|lon|lng|longitude|url|website|id|asin|isbn\d*|upc|ean|sku|mpn|model|modelno"
    r"|brand)(?:$|[\W_])",
    re.IGNORECASE,
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FEWEST_KNOWN = 20
_SMALLEST_COVERAGE = 0.01
_MOST_CHOICES = 50
_MOST_NUMERIC_CHOICES = 6
_FEWEST_ITEMS_A_VALUE = 4
_MOST_FEATURES = 3000


@dataclass(frozen=True)
class Attribute:
    """An attribute that can be imputed. `values` has a column for each label, or one of numbers."""

    name: str
    kind: Kind
    labels: list[str]
    values: sparse.csr_array
    known: Marks

    def dense(self, rows: Rows) -> Matrix:
        return np.asarray(self.values[rows].toarray())

    def decide(self, estimates: Matrix) -> Matrix:
        """Turn estimated shares into values: the likeliest choice, or all that are likely."""
        if self.kind == "number":
            return estimates
        chosen = np.arange(estimates.shape[1]) == estimates.argmax(axis=1, keepdims=True)
        return np.asarray(chosen | ((estimates > 0.5) & (self.kind == "set")), np.float32)

    def losses(self, estimates: Matrix, rows: Rows) -> NDArray[np.float64]:
        """For each row, the squared error of a number, or else the Jaccard distance."""
        decided, true = self.decide(estimates).astype(np.float64), self.dense(rows)
        if self.kind == "number":
            return np.asarray((decided - true)[:, 0] ** 2)
        shared = (decided * true).sum(axis=1)
        return np.asarray(1 - shared / np.maximum(decided, true).sum(axis=1))


@dataclass(frozen=True)
class Catalogue:
    """What is known of a portal's items, in the order of their ids.

    `features` marks attribute values and name words, and gives numbers as ranks from 0 to 1.
    `owners` says which imputable attribute a feature comes from, or -1.
    """

    item_ids: pd.Index
    attributes: list[Attribute]
    features: sparse.csr_array
    owners: Rows
    positions: Matrix
    raters: sparse.csr_array  # users by items

    def __len__(self) -> int:
        return len(self.item_ids)

    @cached_property
    def known(self) -> Marks:
        """Items by imputable attributes."""
        return np.column_stack([attribute.known for attribute in self.attributes])

    def features_without(self, rows: Rows, hidden: Marks) -> sparse.csr_array:
        """The features of these items, had the attributes marked for each been missing."""
        cells = self.features[rows].tocoo()
        owner = self.owners[cells.col]
        kept = (owner < 0) | ~hidden[cells.row, owner]
        return sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), cells.shape)

    def without(self, hidden: Marks) -> "Catalogue":
        """The catalogue as if these cells of `known` had never been filled."""
        features = self.features_without(np.arange(len(self)), hidden)
        attributes = []
        for attribute, gone in zip(self.attributes, hidden.T, strict=True):
            values = sparse.diags_array((~gone).astype(np.float32)).tocsr() @ attribute.values
            attributes.append(replace(attribute, values=values, known=attribute.known & ~gone))
        return replace(self, attributes=attributes, features=features)


def build_catalogue(items: pd.DataFrame, cells: pd.DataFrame, ratings: pd.DataFrame) -> Catalogue:
    """From one portal's items, attribute rows, and pairs of `user_id` and `item_id`."""
    items = items.sort_values("item_id").reindex(
        columns=["item_id", "name", "latitude", "longitude"]
    )
    ids = pd.Index(items.item_id)
    cells = (
        cells.assign(row=ids.get_indexer(cells.item_id)).query("row >= 0").dropna(subset="value")
    )
    attributes: list[Attribute] = []
    blocks: list[sparse.csr_array] = []
    owners: list[int] = []
    for name, group in cells.drop_duplicates(["row", "attribute", "value"]).groupby("attribute"):
        if len(group) < _FEWEST_ITEMS_A_VALUE:
            continue
        attribute, features = _read_attribute(
            str(name), group.row.to_numpy(), group.value, len(ids)
        )
        owners += [len(attributes) if attribute else -1] * features.shape[1]
        blocks.append(features)
        attributes += [attribute] if attribute else []
    words = items.name.reset_index(drop=True).astype("string").str.lower().str.findall(r"\w+")
    words = words.explode().dropna()
    blocks.append(_indicators(words.index.to_numpy(), words, len(ids))[1])
    owners += [-1] * blocks[-1].shape[1]
    features = sparse.hstack(blocks, format="csc")
    counts = np.diff(features.indptr)
    common = np.argsort(-counts, kind="stable")[:_MOST_FEATURES]
    common = np.sort(common[counts[common] >= 2])
    rated = ids.get_indexer(ratings.item_id)
    raters = _indicators(rated[rated >= 0], ratings.user_id[rated >= 0], len(ids))[1].T.tocsr()
    positions = items[["latitude", "longitude"]].to_numpy(np.float32, na_value=np.nan)
    kept_owners = np.array(owners, np.int64)[common]
    return Catalogue(ids, attributes, features[:, common].tocsr(), kept_owners, positions, raters)


def _read_attribute(
    name: str, rows: Rows, texts: pd.Series, size: int
) -> tuple[Attribute | None, sparse.csr_array]:
    """The attribute, if it can be imputed, and its features."""
    labels, values = _indicators(rows, texts, size)
    features = values
    known = np.diff(values.indptr) > 0
    kind: Kind = "choice" if known.sum() == len(rows) else "set"
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce").to_numpy(np.float32)
    if kind == "choice" and len(labels) > _MOST_NUMERIC_CHOICES and np.isfinite(numbers).all():
        kind = "number"
        ranks = pd.Series(numbers).rank(pct=True).to_numpy(np.float32)
        features, values = (sparse.csr_array((values @ v)[:, None]) for v in (ranks, numbers))
    few_labels = len(labels) <= min(_MOST_CHOICES, len(rows) / _FEWEST_ITEMS_A_VALUE)
    is_flag = {label.casefold() for label in labels} <= {"true", "false", "yes", "no"}
    imputable = (
        known.sum() >= max(_FEWEST_KNOWN, _SMALLEST_COVERAGE * size)
        and (kind == "number" or few_labels)
        and len(labels) > 1  # with one value only, its absence is the other value
        and (is_flag or not _IDENTITY.search(_CAMEL_HUMP.sub(" ", name)))
    )
    return Attribute(name, kind, labels, values, known) if imputable else None, features


def _indicators(rows: Rows, texts: pd.Series, size: int) -> tuple[list[str], sparse.csr_array]:
    codes, labels = pd.factorize(texts, sort=True)
    marks = sparse.csr_array((np.ones(len(rows), bool), (rows, codes)), (size, len(labels)))
    return labels.tolist(), marks.astype(np.float32)
