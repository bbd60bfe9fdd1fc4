"""The study that explains the stars, from the reviews to its tables, sentences and plots."""

from dataclasses import asdict
from statistics import fmean

from reviews_dag.build import Build
from reviews_dag.studies import tables
from reviews_dag.studies.results import Results
from reviews_dag.studies.stars import findings, variables
from reviews_dag.studies.stars.explanation import Explanation, explain_stars

MIN_REVIEWS_PER_STAR = 100
_MAX_INFLATION = 10


def study_stars(build: Build) -> None:
    counts = variables.count_analysed_reviews(build.db)
    rarest = min(counts, key=counts.__getitem__)
    if counts[rarest] < MIN_REVIEWS_PER_STAR:
        total = sum(counts.values())
        found = f"{total:,}, of which {counts[rarest]} are {rarest}-star" if total else "none"
        build.note(
            f"Explaining the stars needs {MIN_REVIEWS_PER_STAR} reviews with English text for each "
            f"star. This market has {found}."
        )
        return
    per_star = min(counts[rarest], build.market.studies.reviews_per_star)
    sample = variables.draw_sample(build.db, per_star, build.market.seed)
    perspectives = {
        "item aspects": variables.sentiments(build.db, "aspect", len(sample)),
        "user contexts": variables.sentiments(build.db, "context", len(sample)),
        "personality traits": variables.traits(sample["text"]),
        "item characteristics": variables.characteristics(build.db, sample["item_id"]),
    }
    results = Results("stars")
    with results.attempt("gopm"):
        explanation = explain_stars(sample["stars"], perspectives, sample["item_id"])
        _record(build, results, explanation)
        findings.conclude(build, explanation, per_star)
        findings.qualify(build, explanation, list(perspectives))
        findings.plot(build, explanation)
    for note in results.failure_notes():
        build.note(note)
    check, detail = tables.MODELS_ESTIMATED.name, results.failures.get("gopm", "")
    build.verdict(tables.STARS_ESTIMATES, check, not results.failures, detail)


def _record(build: Build, results: Results, explanation: Explanation) -> None:
    fit, inflation = explanation.fit, explanation.variance_inflation
    results.add_ordered("gopm", fit)
    results.add_estimates("gopm_mean", explanation.mean_coefficients.by_term())
    measures = {
        **{f"nagelkerke_r2_{star}": r2 for star, r2 in fit.nagelkerke_r2_by_level().items()},
        **{f"share:{one.perspective}": one.share for one in explanation.perspectives},
        **{f"vif:{name}": factor for name, factor in inflation.items()},
    }
    results.add_metrics("gopm", fit.rows, measures)
    build.write(tables.STARS_ESTIMATES, results.estimates)
    build.write(tables.STARS_METRICS, results.metrics)
    build.write(tables.STAR_PERSPECTIVES, [asdict(one) for one in explanation.perspectives])
    worst = max(inflation, key=inflation.__getitem__)
    detail = f"The largest is {inflation[worst]:.2f}, for {worst}."
    passed = inflation[worst] < _MAX_INFLATION
    build.verdict(tables.STARS_ESTIMATES, "low_collinearity", passed, detail)
    build.figure("Reviews sampled", fit.rows)
    build.figure("Nagelkerke R²", round(fit.nagelkerke_r2, 3))
    build.figure("Mean VIF", round(fmean(inflation.values()), 2))
    build.figure("Largest VIF", round(inflation[worst], 2))
