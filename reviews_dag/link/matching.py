"""Match two tables: block, compare, score and resolve."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from reviews_dag.link.blocking import candidate_pairs
from reviews_dag.link.model import Signals, fit_model
from reviews_dag.link.options import Method
from reviews_dag.link.pairing import TablePair
from reviews_dag.link.records import Floats, Rows
from reviews_dag.link.resolution import Decisions, with_copies
from reviews_dag.link.signals import Comparison, compare
from reviews_dag.progress import say

_SHOWN_CHARACTERS = 200
_SLOW_PAIRS = 500_000


@dataclass(frozen=True)
class Matching:
    """The candidate pairs of two tables, with one method's decisions."""

    tables: TablePair
    first: Rows
    second: Rows
    decisions: Decisions
    weights: Floats | None  # of the default model's signals

    def evidence(self, first: Rows, second: Rows) -> pa.Table:
        """For any pairs of rows, what each attribute that either has says."""
        parts, used = [], 0
        for comparison in compare(self.tables, first, second):
            signals = _stacked(comparison)
            weight = np.full(len(first), np.nan)
            if self.weights is not None:
                weight = self.weights[used : used + len(signals)] @ signals
            used += len(signals)
            shown = comparison.shown
            shown = self.tables.shown(*shown) if isinstance(shown, tuple) else shown
            shown = pc.utf8_slice_codeunits(shown, 0, _SHOWN_CHARACTERS)
            part = {
                "left_id": self.tables.ids.take(first),
                "right_id": self.tables.ids.take(second),
                "attribute": pa.repeat(comparison.attribute, len(first)),
                "left_value": shown.take(first),
                "right_value": shown.take(second),
                "similarity": pa.array(comparison.similarity.round(4), from_pandas=True),
                "weight": pa.array(weight.round(3), from_pandas=True),
            }
            either = pc.coalesce(part["left_value"], part["right_value"]).is_valid()
            parts.append(pa.table(part).filter(either))
        return pa.concat_tables(parts) if parts else pa.table({})


def match_tables(
    tables: TablePair, active: NDArray[np.bool_], method: Method, seed: int
) -> Matching:
    """Decide on pairs of the active rows, which are those left after merging duplicates."""
    first, second = candidate_pairs(tables, active)
    if len(first) == 0:
        nothing = Decisions(np.empty(0), np.empty(0, bool), first)
        return Matching(tables, first, second, nothing, None)
    if len(first) > _SLOW_PAIRS:
        say(f"  comparing {len(first):,} candidate pairs")
    if method != "default":
        from reviews_dag.link.ensemble import decide_by_ensemble
        from reviews_dag.link.rule import decide_by_rule

        if method == "rule":
            return Matching(tables, first, second, decide_by_rule(tables, first, second), None)
        decisions = decide_by_ensemble(tables, first, second, seed)
        return Matching(tables, first, second, decisions, None)
    blocks, prior = [np.empty((0, len(first)), np.float32)], []
    for comparison in compare(tables, first, second):
        blocks.append(_stacked(comparison))
        prior += [weight for weight, _ in comparison.signals]
    signals = np.concatenate(blocks)
    del blocks
    left, right = np.split(active, [tables.left_size])
    sizes, copy_rates = (int(left.sum()), int(right.sum())), (_copy_rate(left), _copy_rate(right))
    # The matrices are small, and on a busy machine BLAS threads mostly wait for each other.
    with threadpool_limits(1, "blas"):
        model = fit_model(signals, np.array(prior), (first, second), sizes, copy_rates)
    decisions = with_copies(tables, first, second, model.beliefs(signals, first, second))
    return Matching(tables, first, second, decisions, model.weights)


def _copy_rate(active: NDArray[np.bool_]) -> float:
    """A table with many exact copies has many loose ones too; a clean table has few."""
    return min(0.5, 0.02 + 10 * float((~active).sum() / (len(active) + 100)))


def _stacked(comparison: Comparison) -> Signals:
    signals = np.array([values for _, values in comparison.signals], np.float32)
    signals[np.isnan(signals)] = 0
    return signals
