"""The explanation of the stars in plain sentences and plots."""

from statistics import fmean

from reviews_dag.build import Build
from reviews_dag.charts import Chart, Point
from reviews_dag.studies.regression.coefficients import survives_holm
from reviews_dag.studies.stars.explanation import Explanation
from reviews_dag.studies.stars.personality import PersonalityModel
from reviews_dag.studies.wording import listing

_STRONG_BIC_EVIDENCE = 10
_STRONGEST_SHOWN = 4
_PLAIN = {
    "item aspects": "what a review says about the item",
    "user contexts": "the circumstances it describes",
    "personality traits": "the writer's style",
    "item characteristics": "facts about the item",
}


def conclude(build: Build, explanation: Explanation, per_star: int) -> None:
    """What explains the stars, the most important first."""
    fit, perspectives = explanation.fit, explanation.perspectives
    sample = f"In a sample of {per_star:,} reviews for each star"
    if not any(one.matters for one in perspectives):
        build.finding(f"{sample}, no group of variables clearly explains the stars.")
        return
    leading, *others = (one for one in perspectives if one.matters)
    rest = f", and less through {listing([_PLAIN[one.perspective] for one in others])}"
    build.finding(
        f"About {fit.nagelkerke_r2:.0%} of the differences in stars can be explained, most of all "
        f"through {_PLAIN[leading.perspective]}{rest if others else ''}."
    )
    shares = listing([f"{100 * one.share:.1f} from {one.perspective}" for one in perspectives])
    build.finding(
        f"{sample}, the model explains {fit.nagelkerke_r2:.1%} of the stars (Nagelkerke R²; as "
        f"many random variables would give {explanation.chance_r2:.1%}). The points divide into "
        f"{shares}."
    )
    passing = [one.perspective for one in perspectives if one.matters]
    weak = [one.perspective for one in perspectives if not one.matters]
    by_bic = [one.perspective for one in perspectives if one.bic_gain > _STRONG_BIC_EVIDENCE]
    build.finding(
        f"{listing(passing).capitalize()} pass the likelihood-ratio test and one with errors "
        f"clustered by item{f'; the share of {listing(weak)} may be chance' if weak else ''}. "
        f"BIC, which charges for every coefficient, supports {listing(by_bic) or 'none of them'}."
    )
    by_star = fit.nagelkerke_r2_by_level()
    best, worst = (pick(by_star, key=by_star.__getitem__) for pick in (max, min))
    build.finding(
        f"It explains {best}-star reviews best ({by_star[best]:.1%}) and {worst}-star reviews "
        f"worst ({by_star[worst]:.1%})."
    )
    means = explanation.mean_coefficients.by_term()
    survivors = survives_holm([estimate.p_value for estimate in means.values()])
    clear = [name for name, survives in zip(means, survivors, strict=True) if survives]
    clear.sort(key=lambda name: -abs(means[name].estimate))
    if clear:
        strongest = [f"{_label(name)} ({means[name].estimate:+.2f})" for name in clear]
        build.finding(
            f"The stars go most closely with {listing(strongest[:_STRONGEST_SHOWN])}, in probit "
            "units per standard deviation. These are associations, not causes."
        )


def qualify(build: Build, explanation: Explanation, wanted: list[str]) -> None:
    """What the model lacks, and what limits its reading."""
    fitted = [one.perspective for one in explanation.perspectives]
    if absent := [name for name in wanted if name not in fitted]:
        build.note(f"The model lacks {listing(absent)}: none is common enough, and varies, here.")
    for reason in dict.fromkeys(explanation.left_out.values()):
        names = [_label(name) for name, why in explanation.left_out.items() if why == reason]
        build.note(f"Left out {listing(names)}: {reason}.")
    if explanation.fit.constrained:
        build.note(
            "The steps' curves would have crossed for some reviews, giving negative probabilities, "
            "and were kept in order. Errors and tests are therefore approximate."
        )
    model = PersonalityModel.load()
    build.note(
        f"Traits are read from each text by a model that is {fmean(model.accuracy.values()):.0%} "
        f"accurate on essays, against {fmean(model.majority_share.values()):.0%} by guessing. It "
        "also responds to the tone of a review, so its share overstates personality. No trait is "
        "stored for any person."
    )


def plot(build: Build, explanation: Explanation) -> None:
    """The shares by perspective and by star, and the mean coefficients."""
    build.chart(
        Chart(
            title="What explains the stars",
            kind="bar",
            x_label="Perspective",
            y_label="Share of the differences in stars explained",
            percent=True,
            points=[Point(x=one.perspective, y=one.share) for one in explanation.perspectives],
            caption="The Nagelkerke R² lost without each perspective, scaled to sum to the total.",
        )
    )
    by_star = explanation.fit.nagelkerke_r2_by_level()
    build.chart(
        Chart(
            title="How well each star is explained",
            kind="bar",
            x_label="Reviews",
            y_label="Share explained (Nagelkerke R²)",
            percent=True,
            points=[Point(x=f"{star}-star", y=r2) for star, r2 in by_star.items()],
        )
    )
    means = explanation.mean_coefficients.by_term()
    points = [
        Point(x=_label(name), y=mean.estimate, low=mean.interval[0], high=mean.interval[1])
        for name, mean in sorted(means.items(), key=lambda pair: -pair[1].estimate)
    ]
    build.chart(
        Chart(
            title="Each variable's link with the stars",
            kind="dot",
            reference=0,
            x_label="Variable",
            y_label="Link with the stars (right is more stars)",
            points=points,
            caption="Probit units per standard deviation: the mean over the four steps between "
            "stars, with 95% intervals.",
        )
    )


def _label(variable: str) -> str:
    perspective, _, name = variable.partition(":")
    return {
        "aspect": f"sentiment on {name}",
        "context": f"the {name} context",
        "trait": f"{name} as read from the text",
        "item": name,
    }[perspective]
