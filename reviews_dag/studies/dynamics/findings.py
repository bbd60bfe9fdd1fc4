"""The dynamics in plain sentences. Claims rest on errors clustered by item, or on shuffles."""

from collections import defaultdict
from collections.abc import Mapping

from reviews_dag.studies.dynamics.initial_slopes import FIRST_RATINGS, ShuffleTest
from reviews_dag.studies.regression.coefficients import Estimate, survives_holm
from reviews_dag.studies.regression.linear import TwoLines
from reviews_dag.studies.regression.ordered import OrderedFit
from reviews_dag.studies.wording import estimate_text, listing, number_text, p_text

_MOVES = {-1: "fall", 0: "show no clear trend", 1: "rise"}
_PERIODS = {
    "stm": "In an item's first year and first 50 reviews",
    "ltm": "Over an item's first 3,000 days and 700 reviews",
}
_ALONG = {"order": "as reviews accumulate", "time": "as the item ages"}
_UNITS = {"order": "review", "time": "day"}


def headline(fits: Mapping[str, OrderedFit], within_order: TwoLines | None) -> str:
    """A turn that items take themselves, or else the short and the long term, without figures."""
    if within_order is not None and within_order.shape:
        first, then = ("fall", "recover") if within_order.shape == "U" else ("rise", "fall again")
        return (
            f"An item's ratings {first} over about its first {within_order.breakpoint:,.0f} "
            f"reviews, and then {then}."
        )
    periods_by_drift = defaultdict(list)
    for model, period in (("stm", "early on"), ("ltm", "in the long run")):
        if model in fits:
            periods_by_drift[_drift(fits[model])].append(period)
    clauses = [
        f"{listing(periods)}, {'they' if number else 'ratings'} {drift}"
        for number, (drift, periods) in enumerate(periods_by_drift.items())
    ]
    return f"{'; '.join(clauses).capitalize()}."


def trend(model: str, fit: OrderedFit) -> str:
    """What `stm` or `ltm` says of order and time."""
    clauses = [
        f"{_MOVES[_clustered(fit, term).direction]} {along} "
        f"({estimate_text(_clustered(fit, term))})"
        for term, along in _ALONG.items()
    ]
    return (
        f"{_PERIODS[model]}, ratings {listing(clauses)}. The figures are log-odds of more stars "
        f"per standard deviation, from {fit.rows:,} reviews."
    )


def curvature(linear: OrderedFit, quadratic: OrderedFit, variants: Mapping[str, OrderedFit]) -> str:
    """Whether the squares of `qltm` matter, and in how many robustness runs they agree."""
    clauses = []
    for term, along in _ALONG.items():
        square = _clustered(quadratic, f"{term}2")
        bend = {-1: "bends downward", 0: "has no clear bend", 1: "bends upward"}[square.direction]
        agreeing = sum(
            _clustered(fit, f"{term}2").direction == square.direction for fit in variants.values()
        )
        robustness = f"; the same in {agreeing} of {len(variants)} robustness runs"
        clauses.append(f"{bend} {along} ({estimate_text(square)}{robustness if variants else ''})")
    preferred = "curved" if quadratic.bic < linear.bic else "straight"
    return (
        f"The long-term trend {listing(clauses)}. BIC prefers the {preferred} model by "
        f"{abs(quadratic.bic - linear.bic):,.0f}; the curved one has a Nagelkerke R² of "
        f"{quadratic.nagelkerke_r2:.1%}."
    )


def u_shape(position: str, pooled: TwoLines, within: TwoLines | None) -> str:
    """The two-lines test, and whether it survives comparing each item only with itself."""
    unit = _UNITS[position]
    slopes = (pooled.coefficients[side] for side in ("slope_low", "slope_high"))
    low, high = (f"{number_text(slope.estimate)} ({p_text(slope.p_value)})" for slope in slopes)
    sentence = (
        f"The two-lines test finds {_shape(pooled)} {_ALONG[position]}: the slope in stars per "
        f"{unit} is {low} up to {unit} {pooled.breakpoint:,.0f}, and {high} after it."
    )
    if within is None or not (pooled.shape or within.shape):
        return sentence
    turn = f", turning at {unit} {within.breakpoint:,.0f}" if within.shape else ""
    return f"{sentence} Comparing each item only with itself gives {_shape(within)}{turn}."


def initial_slope(tests: Mapping[str, ShuffleTest], items: int, shuffles: int) -> str:
    """The mean first slope and the paper's inverted U, both against the shuffles."""
    mean, square = tests["mean_slope"], tests["slope2"]
    verdict = {
        -1: "so steep starts go with lower ratings beyond what chance explains",
        0: "so nothing shows that a steep start matters for the long-term rating",
        1: "so steep starts go with better ratings than chance would give",
    }[square.excess.direction]
    return (
        f"Across {items:,} items, the first {FIRST_RATINGS} ratings "
        f"{_MOVES[mean.excess.direction]} ({mean.observed:+.4f} stars a review, "
        f"{p_text(mean.excess.p_value)}). The long-term rating has a coefficient of "
        f"{square.observed:+.1f} on the square of that slope, and {shuffles:,} shuffles within "
        f"each item give {square.expected:+.1f} ({p_text(square.excess.p_value)}), {verdict}."
    )


def aspect_trends(fits: Mapping[str, OrderedFit]) -> str:
    """The long-term trends of aspect sentiments that survive a correction for their number."""
    trends = [
        (category, along, _clustered(fit, term))
        for category, fit in fits.items()
        for term, along in _ALONG.items()
    ]
    survivors = survives_holm([estimate.p_value for _, _, estimate in trends])
    clauses = [
        f"{category} {_MOVES[estimate.direction]}s {along} ({estimate_text(estimate)})"
        for (category, along, estimate), survives in zip(trends, survivors, strict=True)
        if survives
    ]
    opening = f"In {len(trends)} tests of long-term trends in aspects, with Holm's correction,"
    if not clauses:
        return f"{opening} none is clear."
    return f"{opening} sentiment on {listing(clauses)}."


def _drift(fit: OrderedFit) -> str:
    along_by_direction = defaultdict(list)
    for term, along in _ALONG.items():
        if direction := _clustered(fit, term).direction:
            along_by_direction[direction].append(along)
    moves = [f"{_MOVES[way]} {listing(along)}" for way, along in along_by_direction.items()]
    return " but ".join(moves) or "show no clear drift"


def _clustered(fit: OrderedFit, term: str) -> Estimate:
    return fit.clustered[term] if fit.clustered else Estimate(fit.coefficients[term].estimate)


def _shape(test: TwoLines) -> str:
    return {"U": "a U", "inverted U": "an inverted U", None: "no U"}[test.shape]
