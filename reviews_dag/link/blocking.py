"""Find each item's few plausible partners in the other table, in near-linear time.

Items are described by keys: words, letter triples, a phone, a name word within a neighbourhood.
An item walks the index from its rarest key onwards until a budget of entries is spent, and keeps
the partners with the highest TF-IDF overlap.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Rows, metres_apart, value_codes
from reviews_dag.link.roles import Role
from reviews_dag.link.tokens import TokenSets

Indices = NDArray[np.int32]
Weights = NDArray[np.float32]

_PARTNERS = 6
_WEAKEST_SHARE = 0.25  # of the best partner's overlap
_WEAKEST_OVERLAP = 0.3  # at the smallest budget; small tables can afford weaker pairs
_TOTAL_BUDGET = 12_000_000
_SMALLEST_BUDGET = 60
_ANOTHER_TOWN_M = 50_000.0
_NEIGHBOURHOOD_M = 1500.0
_DOORSTEP_M = 80.0


def candidate_pairs(tables: TablePair, active: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    """Left and right rows of the pairs worth comparing, among the active rows, sorted."""
    budget = max(_SMALLEST_BUDGET, _TOTAL_BUDGET // max(tables.size, 1))
    blocks = [
        _weighted(keys, weight, active, tables.left_size, budget)
        for keys, weight in _key_sets(tables)
    ]
    keys = sparse.hstack(blocks, format="csr")
    del blocks
    left, right = keys[: tables.left_size], keys[tables.left_size :]
    lefts, rights = _search(left, right, budget)
    more_rights, more_lefts = _search(right, left, budget)
    pairs = np.concatenate([lefts * tables.size + rights, more_lefts * tables.size + more_rights])
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    first, second = pairs // tables.size, pairs % tables.size + tables.left_size
    is_far = metres_apart(tables.positions, first, second) > _ANOTHER_TOWN_M
    kept = ~is_far | (tables.phones.overlap(first, second)[0] > 0)
    return first[kept], second[kept]


def _key_sets(tables: TablePair) -> Iterator[tuple[TokenSets, float]]:
    """Each kind of key, with its share of the overlap."""
    names = tables.name_sets
    whole_names = _single(value_codes(tables.names))
    yield names, 1.0
    yield tables.name_grams, 1.0
    yield whole_names, 0.2
    yield tables.phones, 0.7
    yield tables.street_sets, 0.3
    if tables.both_have(tables.houses >= 0):
        yield _within(names, tables.houses), 0.3
        yield _within(tables.street_sets, tables.houses), 0.3
    if tables.both_have(np.isfinite(tables.positions[:, 0])):
        # Two grids, half a cell apart, so that one border does not part close neighbours.
        for shift in (0.0, 0.5):
            yield _within(names, _cells(tables, _NEIGHBOURHOOD_M, shift)), 0.5
            yield _single(_cells(tables, _DOORSTEP_M, shift)), 0.2
    if tables.both_have(tables.postal_codes >= 0):
        yield _within(names, tables.postal_codes), 0.2
    if tables.both_have(np.isfinite(tables.years)):
        yield _within(names, np.nan_to_num(tables.years, nan=-1).astype(np.int64)), 0.2
    for column in tables.shared:
        if column.role is not Role.NUMBER:
            yield column.words, 0.7 if column.role is Role.CODE else 0.4 / len(tables.shared)


def _cells(tables: TablePair, width_m: float, shift: float) -> Rows:
    known = np.isfinite(tables.positions[:, 0])
    cells = np.floor(np.nan_to_num(tables.positions) / width_m + shift).astype(np.int64)
    return np.where(known, pd.factorize(cells @ np.array([1 << 40, 1 << 20, 1]))[0], -1)


def _single(codes: Rows) -> TokenSets:
    starts = np.concatenate([[0], np.cumsum(codes >= 0)])
    return TokenSets.build(starts, codes[codes >= 0].astype(np.int32), codes.max(initial=0) + 1)


def _within(sets: TokenSets, groups: Rows) -> TokenSets:
    """Keys that pair each token with its row's group. They stay rare however large the tables."""
    group = np.repeat(groups, sets.sizes)
    kept = group >= 0
    tokens = sets.tokens[kept]
    keys, distinct = pd.factorize(group[kept] * len(sets.rarity) + tokens)
    rarity = sets.rarity[distinct % len(sets.rarity)]
    starts = np.concatenate([[0], np.cumsum(sets.sizes * (groups >= 0))])
    return TokenSets(starts, keys.astype(np.int32), rarity)


def _weighted(
    keys: TokenSets, share: float, active: NDArray[np.bool_], left_size: int, budget: int
) -> sparse.csr_array:
    """Unit TF-IDF rows, without the keys that no search would use."""
    starts, tokens, weights = _usable_keys(
        keys.starts, keys.tokens, keys.rarity, active, left_size, budget
    )
    weights *= np.sqrt(share)
    return sparse.csr_array((weights, tokens, starts), (len(active), len(keys.rarity)))


@njit(cache=True)
def _usable_keys(
    starts: Rows,
    tokens: Indices,
    rarity: NDArray[np.float64],
    active: NDArray[np.bool_],
    left_size: int,
    budget: int,
) -> tuple[Indices, Indices, Weights]:
    counts = np.zeros((len(rarity), 2), np.int32)
    for at in range(len(tokens)):
        counts[tokens[at], int(at >= starts[left_size])] += 1
    new_starts = np.zeros(len(starts), np.int32)
    new_tokens, weights = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.float32)
    filled = 0
    for row in range(len(active)):
        mass = 0.0
        for at in range(starts[row], starts[row + 1]):
            mass += rarity[tokens[at]] ** 2
        for at in range(starts[row], starts[row + 1]):
            token = tokens[at]
            if active[row] and 0 < min(counts[token, 0], counts[token, 1]) <= budget:
                new_tokens[filled], weights[filled] = token, rarity[token] / np.sqrt(mass)
                filled += 1
        new_starts[row + 1] = filled
    return new_starts, new_tokens[:filled].copy(), weights[:filled].copy()


def _search(queries: sparse.csr_array, rows: sparse.csr_array, budget: int) -> tuple[Rows, Rows]:
    index = rows.tocsc()
    best = _best_partners(
        (queries.indptr, queries.indices, queries.data),
        (index.indptr, index.indices, index.data),
        rows.shape[0],
        budget,
    )
    query, rank = np.nonzero(best >= 0)
    return query, best[query, rank].astype(np.int64)


@njit(cache=True)
def _best_partners(
    queries: tuple[Indices, Indices, Weights],
    index: tuple[Indices, Indices, Weights],
    row_count: int,
    budget: int,
) -> Indices:
    starts, keys, key_weights = queries
    index_starts, index_rows, index_weights = index
    best = np.full((len(starts) - 1, _PARTNERS), -1, np.int32)
    overlap, touched = np.zeros(row_count, np.float32), np.empty(budget, np.int32)
    top = np.zeros(_PARTNERS, np.float32)
    for query in range(len(best)):
        # Keys are taken in classes of 1-3, 4-15, 16-63... entries, which spares sorting them.
        spent, found, shortest = 0, 0, 1
        while shortest <= budget - spent:
            for at in range(starts[query], starts[query + 1]):
                begin, end = index_starts[keys[at]], index_starts[keys[at] + 1]
                if shortest <= end - begin < 4 * shortest and spent + end - begin <= budget:
                    spent += end - begin
                    for entry in range(begin, end):
                        row = index_rows[entry]
                        if overlap[row] == 0:
                            touched[found] = row
                            found += 1
                        overlap[row] += key_weights[at] * index_weights[entry]
            shortest *= 4
        top[:] = 0
        for row in touched[:found]:
            rank = _PARTNERS
            while rank > 0 and overlap[row] > top[rank - 1]:
                rank -= 1
                if rank + 1 < _PARTNERS:
                    top[rank + 1], best[query, rank + 1] = top[rank], best[query, rank]
                top[rank], best[query, rank] = overlap[row], row
            overlap[row] = 0
        for rank in range(1, _PARTNERS):
            if top[rank] < max(
                _WEAKEST_SHARE * top[0], _WEAKEST_OVERLAP * _SMALLEST_BUDGET / budget
            ):
                best[query, rank] = -1
    return best
