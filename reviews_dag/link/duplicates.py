"""Find the items that one table lists twice.

The test is strict, since a wrong merge joins two branches of a chain for good. Looser copies are
picked up later, when both resemble the same item of another table.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from reviews_dag.link import spelling
from reviews_dag.link.records import Floats, Records, Rows, is_filled, metres_apart, value_codes
from reviews_dag.link.roles import Role

_SAME_SPOT_M = 60.0
_SAME_ADDRESS_M = 500.0
_RESPELLED_NAME = 90.0
_TELLING_SHARE = 0.05  # distinct values a row
_NEIGHBOURS = 2


def duplicate_groups(records: Records) -> Rows:
    """For each row, the row that stands for its entity: the fullest of its copies."""
    names, phones = value_codes(records.names), value_codes(records.phones)
    orders = [
        _neighbours(names, value_codes(records.streets)),
        _neighbours(names, np.nan_to_num(records.positions.sum(axis=1) + records.positions[:, 0])),
        _neighbours(names, np.nan_to_num(records.years)),
        _neighbours(phones, names),
    ]
    pairs = np.concatenate(orders, axis=1)
    opposed = contradict(records, *pairs)
    first, second = pairs[:, ~opposed]
    same = _are_copies(records, first, second)
    filled = sum((is_filled(values) for values in records.columns.values()), np.zeros(len(records)))
    graph = sparse.coo_array((same[same], (first[same], second[same])), (len(records),) * 2)
    count, groups = connected_components(graph, directed=False)
    fullest, order = np.empty(count, np.int64), np.argsort(filled, kind="stable")
    fullest[groups[order]] = order
    # A row without a year resembles both a film and its remake, and must not join the two.
    chosen = fullest[groups]
    merged = np.flatnonzero(chosen != np.arange(len(records)))
    bridged = merged[contradict(records, merged, chosen[merged])]
    chosen[bridged] = bridged
    # Where that row is itself the fullest, nothing says which of the two it copies.
    one, other = chosen[pairs[:, opposed]]
    return np.where(np.isin(chosen, one[one == other]), np.arange(len(records)), chosen)


def contradict(records: Records, first: Rows, second: Rows) -> NDArray[np.bool_]:
    """Whether two rows of one table differ in a way that copies do not: as branches or remakes."""
    metres = metres_apart(records.positions, first, second)
    house, postal_code = (
        _same_texts(texts, first, second) for texts in (records.houses, records.postal_codes)
    )
    elsewhere = (metres > _SAME_ADDRESS_M) | (np.isnan(metres) & (postal_code == 0))
    pairs = np.flatnonzero(np.isnan(metres) & np.isnan(postal_code))
    towns = _further_columns(records, first[pairs], second[pairs], Role.TOWN)
    elsewhere[pairs] = (towns == 0).any(axis=0)
    other_house = (house == 0) & ~(metres <= _SAME_SPOT_M)
    other_year = np.abs(records.years[first] - records.years[second]) > 0
    return np.asarray(elsewhere | other_house | other_year)


def _neighbours(keys: Rows, within: Rows | Floats) -> Rows:
    """Pairs of rows with the same key that lie close in the order of `within`."""
    rows = np.flatnonzero((keys >= 0) & (np.bincount(keys + 1)[keys + 1] > 1))
    rows = rows[np.lexsort((within[rows], keys[rows]))]
    steps = range(1, _NEIGHBOURS + 1)
    pairs = np.concatenate([np.stack([rows[:-step], rows[step:]]) for step in steps], axis=1)
    return pairs[:, keys[pairs[0]] == keys[pairs[1]]]


def _same_texts(texts: pa.Array, first: Rows, second: Rows) -> Floats:
    """1 where two rows have the same text, 0 where not, NaN where one has none."""
    one, other = texts.take(first), texts.take(second)
    return np.where(is_filled(one) & is_filled(other), pc.equal(one, other).to_numpy(False), np.nan)


def _are_copies(records: Records, first: Rows, second: Rows) -> NDArray[np.bool_]:
    texts = (records.names, records.streets, records.phones, records.houses, records.postal_codes)
    name, street, phone, house, postal_code = (_same_texts(t, first, second) for t in texts)
    metres = metres_apart(records.positions, first, second)
    possible, doubtful = np.ones((2, len(first)), bool)
    if records.has_places:
        at_address = (street == 1) & (house == 1) & (postal_code != 0)
        by_phone = (phone == 1) & ((house == 1) | (street == 1))
        possible &= ((metres <= _SAME_SPOT_M) & (house != 0)) | at_address | by_phone
        # "12 Main St" exists in many towns: without a position or postal code, nothing may differ.
        doubtful = np.isnan(metres) & np.isnan(postal_code) & (phone != 1)
        possible &= ~(doubtful & (phone == 0))
    pairs = np.flatnonzero(possible & doubtful)
    further = _further_columns(records, first[pairs], second[pairs], Role.TEXT, Role.CODE)
    # A name may be a chain's, so it takes more to confirm a copy than a category that all share.
    headers = records.headers(Role.TEXT, Role.CODE) if len(pairs) else []
    distinct = np.array([pc.count_distinct(records.columns[h]).as_py() for h in headers])
    telling = further[np.flatnonzero(distinct >= _TELLING_SHARE * len(records))]
    confirmed = (telling == 1).any(axis=0) | (records.years[first] == records.years[second])[pairs]
    possible[pairs] = ~(further == 0).any(axis=0) & (confirmed | records.has_places)
    pairs = np.flatnonzero(possible & (name != 1))
    possible[pairs] = _are_respelled(records.names, first[pairs], second[pairs])
    return possible


def _further_columns(records: Records, first: Rows, second: Rows, *roles: Role) -> Floats:
    """For each column with one of these roles, `_same_texts` of its plain words."""
    rows, count = np.concatenate([first, second]), len(first)
    columns = (spelling.plain_words(records.columns[h].take(rows)) for h in records.headers(*roles))
    same = [_same_texts(texts, np.arange(count), np.arange(count) + count) for texts in columns]
    return np.array(same).reshape(len(same), count)


def _are_respelled(names: pa.Array, first: Rows, second: Rows) -> NDArray[np.bool_]:
    one, other = names.take(first), names.take(second)
    alike = process.cpdist(one.tolist(), other.tolist(), scorer=fuzz.token_sort_ratio)
    digits = [spelling.replace(texts, r"\D+", "") for texts in (one, other)]
    same_digits = pc.equal(*digits).to_numpy(False)
    return np.asarray((alike >= _RESPELLED_NAME) & same_digits & is_filled(one))
