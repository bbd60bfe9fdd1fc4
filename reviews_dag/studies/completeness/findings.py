"""The completeness study in plain sentences and plots."""

from collections.abc import Mapping

from reviews_dag.charts import Chart, Point
from reviews_dag.studies.completeness import attribute_sets as sets
from reviews_dag.studies.completeness.effects import THIRDS, Comparison
from reviews_dag.studies.regression.coefficients import Estimate, survives_holm
from reviews_dag.studies.wording import listing, p_text

RECOMMENDERS = {"cbmf": "CBMF as published", "default": "the default recommender"}
_CHANGES = {"a": "Adding attributes from linked items", "b": "Filling gaps by imputation"}
_MODERATORS = {
    "H2": "items that gain more values",
    "H3": "users whose items gain more values",
    "H4": "values that more items gain",
    "H5": "values less like the known ones",
}
_CONTRASTS = (
    (sets.ENSEMBLE_LINKS, sets.RULE_LINKS, "with the ensemble's links", "with the rule's"),
    (sets.DENSE_HALF, sets.SPARSE_HALF, "with the fuller half of the attributes", "with the rest"),
    (sets.ADDITIONAL, sets.THINNED, "without imputation", "with a tenth of the values removed"),
)


def headline(default: Comparison) -> str:
    """Effect 1 for the default recommender, without technical terms."""
    size = abs(default.rmse_gain)
    return (
        "Knowing more about the items "
        + {
            1: f"cuts the error of predicted ratings by {size:.1%}.",
            0: "does not clearly improve the predicted ratings.",
            -1: f"raises the error of predicted ratings by {size:.1%}.",
        }[default.direction]
    )


def overall(extended: Mapping[str, Comparison], biases: Comparison) -> str:
    """Effect 1, beside the error that needs no attributes at all."""
    clauses = [
        f"{_change(one)} for {RECOMMENDERS[name]} ({one.rmse_before:.3f} to "
        f"{one.measures['rmse']:.3f}, {p_text(one.tests['rmse'].p_value)})"
        for name, one in extended.items()
    ]
    return (
        f"On {biases.ratings:,} test ratings, completing the items' attributes {listing(clauses)}. "
        f"User and item biases alone give an RMSE of {biases.measures['rmse']:.3f}."
    )


def main_hypothesis(kind: str, by_recommender: Mapping[str, Comparison]) -> str:
    """H1a or H1b."""
    clauses = [
        f"{_change(one)} for {RECOMMENDERS[name]} ({p_text(one.tests['rmse'].p_value)})"
        for name, one in by_recommender.items()
    ]
    return f"{_CHANGES[kind]} {listing(clauses)}."


def variants(
    recommender: str, by_set: Mapping[str, Comparison], thirds: Mapping[str, Comparison]
) -> str:
    """Effects 2 to 5."""
    clauses = [
        f"{by_set[first].rmse_gain:+.1%} {with_first} against {by_set[second].rmse_gain:+.1%} "
        f"{with_second}"
        for first, second, with_first, with_second in _CONTRASTS
        if first in by_set and second in by_set
    ]
    most, least = (thirds[third].rmse_gain for third in (THIRDS[-1], THIRDS[0]))
    clauses.append(
        f"{most:+.1%} for the most active third of users against {least:+.1%} for the least"
    )
    return f"For {RECOMMENDERS[recommender]}, the gain in RMSE is {'; '.join(clauses)}."


def moderators(recommender: str, interactions: Mapping[str, Estimate]) -> str:
    """Which of H2a to H5b hold for RMSE, after a correction for their number."""
    survivors = survives_holm([estimate.p_value for estimate in interactions.values()])
    clauses = [
        f"{'adding' if name[-1] == 'a' else 'imputing'} helps "
        f"{'more' if estimate.estimate > 0 else 'less'} for {_MODERATORS[name[:-1]]} "
        f"({name}, {p_text(estimate.p_value)})"
        for (name, estimate), survives in zip(interactions.items(), survivors, strict=True)
        if survives
    ]
    opening = (
        f"For {RECOMMENDERS[recommender]}, of {len(interactions)} tests of where it helps most:"
    )
    return f"{opening} {'; '.join(clauses) or 'none shows a clear difference'}."


def ranking(by_attribute: Mapping[str, Comparison], worth: Mapping[str, bool]) -> str:
    """The attributes worth acquiring for the default recommender."""
    named = {name: f"{name} ({by_attribute[name].rmse_gain:+.2%})" for name in worth}
    useful = listing([named[name] for name in worth if worth[name]])
    rest = listing([named[name] for name in worth if not worth[name]])
    if not useful:
        return f"No attribute alone clearly lowers the default recommender's RMSE. Gains: {rest}."
    sentence = f"Worth acquiring, by the default recommender's gain in RMSE from each: {useful}."
    return f"{sentence} No clear gain comes from {rest}." if rest else sentence


def gain_chart(title: str, label: str, found: Mapping[str, Mapping[str, Comparison]]) -> Chart:
    """The gain in RMSE, for each recommender's comparisons."""
    points = []
    for recommender, comparisons in found.items():
        for name, comparison in comparisons.items():
            low, high = comparison.rmse_gain_interval
            gain, series = comparison.rmse_gain, RECOMMENDERS[recommender]
            points.append(Point(x=name, y=gain, series=series, low=low, high=high))
    return Chart(
        title=title,
        kind="dot",
        reference=0,
        x_label=label,
        y_label="Fall in prediction error (RMSE)",
        percent=True,
        points=points,
        caption="Against the portal's own attributes, with 95% intervals.",
    )


def _change(comparison: Comparison) -> str:
    size = abs(comparison.rmse_gain)
    return {
        1: f"lowers RMSE by {size:.1%}",
        0: "does not clearly change RMSE",
        -1: f"raises RMSE by {size:.1%}",
    }[comparison.direction]
