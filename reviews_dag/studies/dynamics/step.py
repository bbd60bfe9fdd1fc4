"""The study of rating dynamics, from the reviews to its tables, sentences and plots."""

from dataclasses import replace

import pandas as pd

from reviews_dag.build import Build
from reviews_dag.studies import tables
from reviews_dag.studies.dynamics import adjustment, findings, models, plots
from reviews_dag.studies.dynamics.initial_slopes import (
    FIRST_RATINGS,
    MIN_ITEMS,
    OTHER_LENGTHS,
    fit_initial_slopes,
    initial_slopes,
)
from reviews_dag.studies.dynamics.models import LONG_TERM, MIN_ROWS, TOO_FEW, Sample
from reviews_dag.studies.dynamics.sequence import (
    create_sequence,
    first_items,
    read_aspect_sequence,
    read_sequence,
)
from reviews_dag.studies.results import Results
from reviews_dag.studies.wording import listing


def study_dynamics(build: Build) -> None:
    options = build.market.studies
    create_sequence(build.db, build.market.seed)
    rows = read_sequence(build.db, options.min_item_reviews)
    if len(LONG_TERM.of(rows)) < MIN_ROWS:
        build.note(
            f"Rating dynamics need {MIN_ROWS} dated reviews of items that have "
            f"{options.min_item_reviews} reviews or more. This market has "
            f"{len(LONG_TERM.of(rows)):,}, among {len(build.db.table('sequence')):,} dated reviews."
        )
        return
    sample = _qualifying(build, rows)
    drawn = replace(sample, rows=first_items(sample.rows, options.variant_reviews))
    if len(drawn.rows) < len(sample.rows):
        build.note(
            f"The robustness runs, aspects and adjustment use a sample of {len(drawn.rows):,} "
            "reviews of whole items; `studies.variant_reviews` sets its size."
        )
    items = LONG_TERM.of(sample.rows)["item"].nunique()
    build.figure("Reviews in the long-term window", len(LONG_TERM.of(sample.rows)))
    build.figure("Items studied", items)

    results = Results("dynamics")
    sentences = [
        *_time_and_order(build, results, sample, drawn),
        *_initial_slopes(build, results, sample, drawn),
        *_aspects(build, results, drawn),
    ]
    if items < MIN_ITEMS:
        build.note(
            f"Only {items} items have enough reviews. Reviews of one item are not independent, so "
            f"the models are listed but nothing is concluded; that takes {MIN_ITEMS} items."
        )
    else:
        sentences += _adjust(build, results, drawn)
        for sentence in sentences:
            build.finding(sentence)
    for note in results.failure_notes():
        build.note(note)
    build.write(tables.DYNAMICS_ESTIMATES, results.estimates)
    build.write(tables.DYNAMICS_METRICS, results.metrics)


def _qualifying(build: Build, rows: pd.DataFrame) -> Sample:
    repeated = rows[rows["revavg_u"].notna()]
    if len(LONG_TERM.of(repeated)) >= MIN_ROWS:
        return Sample(repeated, ("revavg_u", "revavg_i"))
    build.note(
        f"Fewer than {MIN_ROWS} of those reviews are by users with two or more, as the published "
        "models require. The models ending in `_any_user` take all reviews instead, without "
        "allowing for how kindly a user rates."
    )
    return Sample(rows, ("revavg_i",), "_any_user")


def _time_and_order(build: Build, results: Results, sample: Sample, drawn: Sample) -> list[str]:
    fits = models.fit_models(results, sample)
    faults = [f"{model}: {why}" for model, why in results.failures.items() if why != TOO_FEW]
    check = tables.MODELS_ESTIMATED.name
    build.verdict(tables.DYNAMICS_ESTIMATES, check, not faults, listing(faults))
    models.fit_two_lines(results, sample, clustered=False)
    pooled = models.fit_two_lines(results, sample)
    within = models.fit_two_lines(results, models.within_items(sample))
    variants = models.fit_robustness(results, drawn)

    sentences = [findings.headline(fits, within.get("order"))] if "ltm" in fits else []
    sentences += [findings.trend(name, fits[name]) for name in ("stm", "ltm") if name in fits]
    if "ltm" in fits and "qltm" in fits:
        sentences.append(findings.curvature(fits["ltm"], fits["qltm"], variants))
    for position in ("order", "time"):
        build.chart(plots.rating_curve(LONG_TERM.of(sample.rows), position))
        if position in pooled:
            sentences.append(findings.u_shape(position, pooled[position], within.get(position)))
    return sentences


def _initial_slopes(build: Build, results: Results, sample: Sample, drawn: Sample) -> list[str]:
    shuffles, seed = build.market.studies.shuffles, build.market.seed
    sentences = []
    with results.attempt(f"initial_quadratic{sample.suffix}"):
        rows = LONG_TERM.of(sample.rows)
        found = initial_slopes(rows, FIRST_RATINGS, shuffles, seed)
        tests = fit_initial_slopes(results, found, sample.suffix)
        sentences.append(findings.initial_slope(tests, len(found.items), shuffles))
        build.chart(plots.slope_curve(found))
        for position in ("order", "time"):
            build.chart(plots.group_curves(rows, found, position))

    windowed = replace(drawn, rows=LONG_TERM.of(drawn.rows))
    variants = [
        *((windowed.variant(f"_first{length}"), length) for length in OTHER_LENGTHS),
        *((variant, FIRST_RATINGS) for variant in models.smaller_items(windowed)),
        (drawn.variant("_no_window"), FIRST_RATINGS),
    ]
    for variant, length in variants:
        with results.attempt(f"initial_quadratic{variant.suffix}"):
            found = initial_slopes(variant.rows, length, shuffles, seed)
            fit_initial_slopes(results, found, variant.suffix)
    return sentences


def _aspects(build: Build, results: Results, drawn: Sample) -> list[str]:
    min_item_reviews, last_item = build.market.studies.min_item_reviews, drawn.rows["item"].max()
    rows = read_aspect_sequence(build.db, min_item_reviews, int(last_item))
    if rows.empty:
        build.note("No aspect is mentioned in these reviews, so only the stars are followed.")
    trends = {}
    for category, mentioned in rows.dropna(subset=list(drawn.controls)).groupby("category"):
        sample = Sample(mentioned, drawn.controls, f"{drawn.suffix}_aspect:{category}", "sentiment")
        fits = models.fit_models(results, sample)
        models.fit_two_lines(results, sample)
        if "ltm" in fits:
            trends[category] = fits["ltm"]
    return [findings.aspect_trends(trends)] if trends else []


def _adjust(build: Build, results: Results, drawn: Sample) -> list[str]:
    with results.attempt("adjustment"):
        adjustment.create_adjustment_terms(build.db, drawn.rows)
        fit = adjustment.fit_adjustment(build.db, drawn.rows)
        results.add_estimates("adjustment", fit.by_term())
        build.write(tables.ADJUSTED_RATINGS, adjustment.adjusted_ratings(build.db, fit))
        [(items, position, reviewer)] = build.db.sql("""
            SELECT count(*), avg(abs(position_effect)), avg(abs(reviewer_effect))
            FROM adjusted_ratings""").fetchall()
        if not position + reviewer:
            return ["Within items, neither timing nor reviewers clearly shift the mean rating."]
        return [
            f"On average over {items:,} items, the time and order of its reviews move an item's "
            f"rating by {position:.2f} stars and the kindness of its reviewers by {reviewer:.2f}. "
            "The table adjusted_ratings takes both out."
        ]
    return []
