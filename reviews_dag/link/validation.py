"""Estimate precision and recall from a labelled sample of the candidate pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviews_dag.link.labels import Item, Label, pairs_of
from reviews_dag.link.records import Floats, Rows

STRATA = (
    "unlinked, far",
    "unlinked, possible",
    "unlinked, close",
    "linked, doubtful",
    "linked, likely",
    "linked, sure",
)
_LINKED = slice(3, None)
_DRAWS = 20_000


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} (95% interval {self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Quality:
    """`precision`, `recall` and `f1`, as far as the labelled pairs allow."""

    estimates: Mapping[str, Estimate]
    labelled_pairs: int


def draw_sample(
    candidates: pa.Table, size: int, seed: int, labelled: Sequence[Label] = ()
) -> pa.Table:
    """About equally many unlabelled pairs from each stratum, shuffled, with an empty `label`."""
    candidates = candidates.sort_by([(name, "ascending") for name in candidates.column_names[:4]])
    strata = _strata(candidates)
    done = {label.pair for label in labelled}
    rows = np.random.default_rng(seed).permutation(len(candidates))
    if done:
        rows = rows[np.array([pair not in done for pair in pairs_of(candidates)], bool)[rows]]
    rank = np.zeros(len(rows), np.int64)
    for stratum in range(len(STRATA)):
        within = strata[rows] == stratum
        rank[within] = np.arange(within.sum())
    chosen = np.random.default_rng(seed).permutation(rows[np.argsort(rank, kind="stable")[:size]])
    sample = candidates.take(chosen).select(["left_portal", "left_id", "right_portal", "right_id"])
    sample = sample.add_column(0, "label", pa.nulls(len(sample), pa.string()))
    return sample.append_column("stratum", pa.array(STRATA).take(strata[chosen]))


def with_descriptions(sample: pa.Table, descriptions: Mapping[Item, str]) -> pa.Table:
    """Put what each item is beside the label, for the person who fills it in."""
    for position, side in enumerate(("left", "right"), 1):
        items = zip(
            sample[f"{side}_portal"].to_pylist(), sample[f"{side}_id"].to_pylist(), strict=True
        )
        # After a partial run, stale candidates may name items that have since gone.
        texts = pa.array([descriptions.get(item) for item in items], pa.string())
        sample = sample.add_column(position, f"{side}_item", texts)
    return sample


def estimate_quality(candidates: pa.Table, labels: Sequence[Label]) -> Quality:
    """How good the method's own links are, weighting each stratum by its size.

    A stratum without labels could hold any share of matches, which widens the intervals.
    """
    verdicts = {label.pair: label.is_match for label in labels if label.sampled}
    if not verdicts:
        return Quality({}, 0)
    strata = _strata(candidates)
    verdict = np.array([verdicts.get(pair, -1) for pair in pairs_of(candidates)], np.int64)
    sizes, judged, matches = (
        np.bincount(strata[rows], minlength=len(STRATA))
        for rows in (slice(None), verdict >= 0, verdict == 1)
    )
    if not judged[_LINKED].any():
        return Quality({}, int(judged.sum()))
    # Jeffreys' prior on each stratum's share of matches, applied to its unlabelled pairs only.
    random = np.random.default_rng(0)
    shares = random.beta(matches + 0.5, judged - matches + 0.5, (_DRAWS, len(STRATA)))
    drawn = _measures(matches + random.binomial(sizes - judged, shares), sizes)
    scores = np.bincount(strata, candidates["score"].to_numpy(), len(STRATA))
    found = _measures(np.where(judged > 0, sizes * matches / np.maximum(judged, 1), scores), sizes)
    misses_known = judged[: _LINKED.start].any() or not sizes[: _LINKED.start].any()
    estimates = {}
    for name in drawn if misses_known else ["precision"]:
        value, (low, high) = float(found[name]), np.quantile(drawn[name], [0.025, 0.975])
        estimates[name] = Estimate(value, min(value, float(low)), max(value, float(high)))
    return Quality(estimates, int(judged.sum()))


def _strata(candidates: pa.Table) -> Rows:
    scores, linked = candidates["score"].to_numpy(), candidates["linked"].to_numpy()
    of_links = _LINKED.start + np.digitize(scores, [0.9, 0.99])
    return np.asarray(np.where(linked, of_links, np.digitize(scores, [0.02, 0.2])))


def _measures(matches: Floats | Rows, sizes: Rows) -> dict[str, Floats]:
    correct, links = matches[..., _LINKED].sum(axis=-1), sizes[_LINKED].sum()
    true = matches.sum(axis=-1)
    return {
        "precision": correct / links,
        "recall": correct / np.maximum(true, 1e-9),
        "f1": 2 * correct / (links + true),
    }
