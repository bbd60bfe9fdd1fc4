"""The share of likes among held-out reviews that mention the aspect which a method named first.

It is observational: nobody was shown any advice, so the shares are not effects.
"""

from collections.abc import Iterator

import numpy as np

from reviews_dag.advice.aspect_choice import AspectChooser, Audience, leading
from reviews_dag.evaluate.intervals import bounded, reviewers, with_intervals
from reviews_dag.train.arrays import Flags, Integers
from reviews_dag.train.ratings import Ratings

_FREQUENT_OVER = 5


def followed_advice(
    chooser: AspectChooser, audience: Audience, test: Ratings
) -> Iterator[dict[str, object]]:
    """Rows of the table. `test` holds reviews that mention something."""
    mentioned, liked, owners = test.aspects.toarray() > 0, test.liked, reviewers(test)
    for advice, named in _first_aspects(chooser, test).items():
        groups = {"average": np.ones(len(test), bool)} | {
            model: (aspects >= 0) & mentioned[np.arange(len(test)), aspects]
            for model, aspects in named.items()
        }
        for model, group in groups.items():
            if not group.any():
                continue
            share, low, high, reviews = _like_share(liked[group], owners[group])
            yield {
                "audience": audience,
                "advice": advice,
                "model": model,
                "reviews": reviews,
                "like_share": share,
                "low": low,
                "high": high,
                "p_value": _t_test(liked[group], liked[~group]),
                **{
                    f"p_value_against_{other}": None
                    if other == model
                    else _t_test(liked[group], liked[groups[other]])
                    for other in ("sulm", "default")
                },
            }


def _first_aspects(chooser: AspectChooser, test: Ratings) -> dict[str, dict[str, Integers]]:
    members = chooser.recommender.models.members
    profiles, items = members.profiles, test.items
    mentions, positive = profiles.mentions[items] * chooser.controlled, profiles.positive[items]
    opinions = positive + profiles.negative[items]
    frequent = (mentions > _FREQUENT_OVER) & (opinions > 0)
    share = positive / np.maximum(opinions, 1)
    impact = members.sulm.opinions(test.users, items)[1] * chooser.on_offer(items)
    to_try, to_avoid = chooser.choose(test.users, items)
    return {
        "try": {
            "most_mentioned": leading(mentions, 1)[:, 0],
            "most_positive": leading((1 + share) * frequent, 1)[:, 0],
            "sulm": leading(impact, 1)[:, 0],
            "default": to_try.aspects[:, 0],
        },
        "avoid": {
            "most_negative": leading((2 - share) * frequent, 1)[:, 0],
            "sulm": leading(-impact, 1)[:, 0],
            "default": to_avoid.aspects[:, 0],
        },
    }


def _like_share(liked: Flags, owners: Integers) -> tuple[float, float | None, float | None, int]:
    return bounded(with_intervals(lambda kept: {"share": liked[kept].mean()}, owners))["share"]


def _t_test(first: Flags, second: Flags) -> float | None:
    """Welch's two-sided test, where there is anything to test."""
    from scipy.stats import ttest_ind_from_stats

    if min(len(first), len(second)) < 2 or first.var() + second.var() == 0:
        return None
    summaries = [value for x in (first, second) for value in (x.mean(), x.std(ddof=1), len(x))]
    return float(ttest_ind_from_stats(*summaries, equal_var=False).pvalue)
