"""The rule that Heinrich et al. (2022) compare their ensemble with."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Rows, is_filled, metres_apart
from reviews_dag.link.resolution import Decisions, strictly
from reviews_dag.link.signals import same_codes


def decide_by_rule(tables: TablePair, first: Rows, second: Rows) -> Decisions:
    """Link names with a Jaro-Winkler similarity over 0.9 that lie under 100 m apart.

    Where a position is missing, the house numbers and years must not differ.
    """
    names = [tables.names.take(rows).tolist() for rows in (first, second)]
    similarity = process.cpdist(*names, scorer=JaroWinkler.similarity, dtype=np.float64)
    similarity *= is_filled(tables.names)[first]
    metres = metres_apart(tables.positions, first, second)
    other_year = np.abs(tables.years[first] - tables.years[second]) > 0
    unopposed = (same_codes(tables.houses, first, second) != 0) & ~other_year
    near = np.where(np.isnan(metres), unopposed, metres < 100)
    return strictly(first, second, similarity * near, (similarity > 0.9) & near)
