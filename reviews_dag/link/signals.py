"""Compare pairs of items. Each signal is zero where a value is missing.

A signal's prior weight is in log-odds and says what is believed before any table is seen: that a
shared phone is strong evidence, say. The model then adapts the weights to the two tables at hand.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reviews_dag.link.name_cover import codes_mentioned, name_covers
from reviews_dag.link.pairing import SharedColumn, TablePair
from reviews_dag.link.records import Floats, Rows, metres_apart
from reviews_dag.link.roles import Role
from reviews_dag.link.spelling import phone_keys, plain_words
from reviews_dag.link.tokens import TokenSets, letters_of, word_sets

Shown: TypeAlias = pa.Array | tuple[Role, ...]  # each row's value, or its columns' roles
Signal = tuple[float, Floats | NDArray[np.bool_]]

# Enough to reach into the area code, but in most countries not into the country's prefix.
_DIGITS_WITH_AREA = 9


@dataclass(frozen=True)
class Comparison:
    """How the pairs compare on one attribute."""

    attribute: str
    shown: Shown
    similarity: Floats  # from 0 to 1; NaN where a value is missing
    signals: list[Signal]  # prior weight and values


def compare(tables: TablePair, first: Rows, second: Rows) -> Iterator[Comparison]:
    """Compare the pairs of rows on every attribute that both tables have."""
    if tables.both_have(tables.name_sets.sizes > 0):
        yield _names(tables, first, second)
    if tables.both_have(np.isfinite(tables.positions[:, 0])):
        yield _positions(tables, first, second)
    if tables.both_have(tables.street_sets.sizes > 0):
        yield _addresses(tables, first, second)
    if tables.both_have(tables.postal_codes >= 0):
        same = same_codes(tables.postal_codes, first, second)
        yield _agreement("postal_code", (Role.POSTAL_CODE,), same, 0.5, -1.0)
    if tables.both_have(tables.phones.sizes > 0):
        yield _phones(tables, first, second)
    if tables.both_have(np.isfinite(tables.years)):
        yield _years(tables, first, second)
    for column in tables.shared:
        if column.role is Role.CODE:
            yield _codes(tables, column, first, second)
        else:
            yield _further(column, first, second, len(tables.shared))


def same_codes(codes: Rows, first: Rows, second: Rows) -> Floats:
    """1 where two rows have the same code, 0 where not, NaN where one has none."""
    one, other = codes[first], codes[second]
    return np.where((one < 0) | (other < 0), np.nan, one == other)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    """0 up to `start`, rising to 1 at `end`."""
    return np.clip((values - start) / (end - start), 0, 1)


def _agreement(
    attribute: str, shown: Shown, similarity: Floats, agreeing: float, differing: float
) -> Comparison:
    signals: list[Signal] = [(agreeing, similarity), (differing, 1 - similarity)]
    return Comparison(attribute, shown, similarity, signals)


def _names(tables: TablePair, first: Rows, second: Rows) -> Comparison:
    grams, _ = tables.name_grams.overlap(first, second)
    words, _ = tables.name_sets.overlap(first, second)
    one, other = name_covers(tables, first, second)
    one_total, other_total = np.maximum(one.total, 1e-9), np.maximum(other.total, 1e-9)
    contained = np.maximum(one.in_name / one_total, other.in_name / other_total)
    explained = np.minimum(one.in_item / one_total, other.in_item / other_total)
    either_explained = np.maximum(one.in_item / one_total, other.in_item / other_total)
    unique_word = np.log(tables.size + 50)
    shared_rarity = np.minimum(one.in_name, other.in_name) / unique_word
    code = np.fmax(one.best_code, other.best_code)
    both_coded = np.isfinite(one.best_code) & np.isfinite(other.best_code)
    lost = np.minimum(one.rarest_lost, other.rarest_lost) / unique_word
    present = np.where(np.isnan(grams), np.nan, 1.0)
    signals: list[Signal] = [
        (4.0, grams - 0.6),
        (1.0, words - 0.6),
        (2.0, (contained - 0.7) * present),
        (2.0, (either_explained - 0.7) * present),
        (2.0, (explained - 0.5) * present),
        (2.0, (np.minimum(shared_rarity, 1.5) - 0.7) * present),
        (1.0, (np.maximum(one.first_word, other.first_word) - 0.5) * present),
        (0.5, (np.minimum(one.first_word, other.first_word) - 0.5) * present),
        (-2.0, lost),
        (4.0, code == 1),
        (-2.0, both_coded & (code < 1)),
        (-2.5, (one.lost_numbers > 0) & (other.lost_numbers > 0)),
        (-0.7, (one.lost_numbers > 0) | (other.lost_numbers > 0)),
    ]
    return Comparison("name", (Role.NAME,), grams, signals)


def _positions(tables: TablePair, first: Rows, second: Rows) -> Comparison:
    scale = np.log10(metres_apart(tables.positions, first, second) + 1)
    signals: list[Signal] = [
        (1.0, _ramp(scale, 1.3, 0.5)),
        (1.5, _ramp(scale, 2.0, 1.3)),
        (1.5, _ramp(scale, 2.4, 2.0)),
        (-4.0, _ramp(scale, 2.4, 3.0)),
        (-4.0, _ramp(scale, 3.0, 3.7)),
        (-4.0, _ramp(scale, 3.7, 4.7)),
    ]
    shown = (Role.LATITUDE, Role.LONGITUDE)
    return Comparison("latitude, longitude", shown, _ramp(scale, 3.7, 1.0), signals)


def _addresses(tables: TablePair, first: Rows, second: Rows) -> Comparison:
    cosine, contained = tables.street_sets.overlap(first, second)
    same_house = same_houses(tables, first, second)
    signals: list[Signal] = [
        (1.5, _ramp(cosine, 0.3, 1)),
        (1.5, _ramp(contained, 0.3, 1)),
        (-2.0, _ramp(contained, 0.3, 0)),
        (1.0, same_house),
        # Neighbours share both their address and their spot, so the two are one piece of evidence.
        (-2.5, _ramp(contained, 0.3, 1) * (metres_apart(tables.positions, first, second) < 100)),
        (-2.0, 1 - same_house),
    ]
    return Comparison("address", (Role.HOUSE_NUMBER, Role.ADDRESS), cosine, signals)


def same_houses(tables: TablePair, first: Rows, second: Rows) -> Floats:
    """Whether either house number is in the other address: portals order its parts differently."""
    sets = tables.street_sets
    house_words = pc.index_in(tables.house_texts, tables.street_words.vocabulary)
    houses = house_words.fill_null(-1).to_numpy()
    found = sets.has(second, houses[first]) | sets.has(first, houses[second])
    return np.maximum(same_codes(tables.houses, first, second), found)


def _phones(tables: TablePair, first: Rows, second: Rows) -> Comparison:
    same = np.sign(tables.phones.overlap(first, second)[0])
    other_house = same_houses(tables, first, second) == 0
    # A place's area code may change, but a chain also takes one local number in many areas.
    doubted = np.flatnonzero((same == 1) & other_house)
    same[doubted[_in_other_areas(tables, first[doubted], second[doubted])]] = 0
    # A call centre's number, listed for every branch, says little about which branch this is.
    own = _exclusiveness(tables.phones)[first]
    # A phone may have changed or a number be mistyped, but both together mean another branch.
    elsewhere = (same == 0) & other_house
    signals: list[Signal] = [(2.0, same), (4.0, same * own), (-1.5, 1 - same), (-2.0, elsewhere)]
    return Comparison("phone", (Role.PHONE,), same, signals)


def _in_other_areas(tables: TablePair, first: Rows, second: Rows) -> NDArray[np.bool_]:
    """Whether both rows give phones with area codes, and none of these is the same."""
    phones = tables.shown(Role.PHONE).take(np.concatenate([first, second]))
    keys, pairs = word_sets(phone_keys(phones, _DIGITS_WITH_AREA)), np.arange(len(first))
    return np.asarray(keys.overlap(pairs, pairs + len(first))[0] == 0)


def _codes(tables: TablePair, column: SharedColumn, first: Rows, second: Rows) -> Comparison:
    same = column.words.overlap(first, second)[0].round()
    letters = letters_of(plain_words(column.values))
    mentioned = codes_mentioned(tables, letters, first, second) * (same != 1)
    signals: list[Signal] = [
        (2.0, same),
        (3.0, same * _exclusiveness(column.words)[first]),
        (2.5, mentioned),
        (-2.5, (1 - same) * (1 - mentioned)),
    ]
    return Comparison(column.left_header, column.values, np.maximum(same, mentioned / 2), signals)


def _exclusiveness(keys: TokenSets) -> Floats:
    """For each row, 1 over the number of other rows with its key."""
    holders = np.ones(len(keys.sizes))
    holders[keys.rows] = np.bincount(keys.tokens)[keys.tokens]
    return 1 / np.maximum(holders - 1, 1)


def _years(tables: TablePair, first: Rows, second: Rows) -> Comparison:
    gap = np.abs(tables.years[first] - tables.years[second])
    signals: list[Signal] = [
        (1.0, gap == 0),
        (1.0, gap <= 1),
        (-3.0, _ramp(gap, 1, 4)),
        (-4.0, _ramp(gap, 3, 10)),
    ]
    shown = pa.array(tables.years, from_pandas=True).cast(pa.string())
    return Comparison("year", shown, _ramp(gap, 5, 0), signals)


def _further(column: SharedColumn, first: Rows, second: Rows, columns: int) -> Comparison:
    """A column of unknown meaning starts with little weight, and earns more if it agrees."""
    attribute, damping = column.left_header, min(1.0, 3 / columns)
    if column.role is Role.NUMBER:
        one, other = column.quantities[first], column.quantities[second]
        gap = np.abs(one - other) / np.maximum(np.maximum(np.abs(one), np.abs(other)), 1e-9)
        gap = np.where((one == 0) | (other == 0), np.nan, gap)  # 0 often stands for unknown
        signals: list[Signal] = [
            (0.3 * damping, _ramp(gap, 0.05, 0)),
            (0.3 * damping, _ramp(gap, 0.3, 0)),
            (-0.7 * damping, _ramp(gap, 0.3, 0.8)),
        ]
        return Comparison(attribute, column.values, _ramp(gap, 1, 0), signals)
    cosine, contained = column.words.overlap(first, second)
    if column.role is Role.TOWN:
        return _agreement(attribute, column.values, contained, 0.5, -2.0)
    rarest = np.zeros(len(column.values))
    np.maximum.at(rarest, column.words.rows, column.words.rarity[column.words.tokens])
    rarity = np.minimum(rarest[first], rarest[second]) / np.log(len(rarest) + 50)
    signals = [
        (1.5 * damping, cosine * rarity),
        (0.5 * damping, contained * rarity),
        (-0.7 * damping, _ramp(contained, 0.2, 0)),
    ]
    return Comparison(attribute, column.values, cosine, signals)
