"""The completeness study, from a market's attributes and ratings to its tables and sentences."""

from reviews_dag.build import Build
from reviews_dag.progress import track
from reviews_dag.studies import tables
from reviews_dag.studies.completeness import findings
from reviews_dag.studies.completeness.attribute_sets import (
    ADDITIONAL,
    BASE,
    EXTENDED,
    MIN_COMPLETED_ITEMS,
    AttributeSets,
    items_per_attribute,
    read_attribute_sets,
)
from reviews_dag.studies.completeness.effects import (
    ALL_USERS,
    Comparison,
    compare,
    compare_by_activity,
    worth_acquiring,
)
from reviews_dag.studies.completeness.findings import RECOMMENDERS
from reviews_dag.studies.completeness.moderation import moderate, units_of_hypotheses
from reviews_dag.studies.completeness.trial import Trial, draw_ratings
from reviews_dag.studies.regression.coefficients import Estimate
from reviews_dag.studies.results import Results
from reviews_dag.train.settings import read_settings

MIN_TEST_RATINGS = 300
MIN_TEST_USERS = 30


def study_completeness(build: Build) -> None:
    seed, size = build.market.seed, build.market.studies.completeness_ratings
    [(portal,)] = build.db.sql("SELECT min(primary_portal) FROM profile").fetchall()
    ratings = draw_ratings(build.db, portal, size, seed)
    test = ratings[ratings["split"] == "test"]
    if len(test) < MIN_TEST_RATINGS or test["user_id"].nunique() < MIN_TEST_USERS:
        build.note(
            f"The completeness study needs {MIN_TEST_RATINGS} test ratings by {MIN_TEST_USERS} "
            f"users who also have training ratings. This market has {len(test):,} by "
            f"{test['user_id'].nunique():,}."
        )
        return
    sets = read_attribute_sets(build.db, portal, ratings["item_id"], seed)
    if sets.linked.empty and sets.imputed.empty:
        build.note(
            f"The completeness study needs {MIN_COMPLETED_ITEMS} rated items that gain attributes "
            "from another portal, or as many by imputation. This market has fewer."
        )
        return
    build.note(
        f"The recommenders are fitted to {len(ratings) - len(test):,} ratings of returning users, "
        "with their dates and the items' attributes but without text. "
        "`studies.completeness_ratings` limits the sample."
    )
    build.figure("Ratings sampled", len(ratings))
    trial = Trial(ratings, read_settings(build.db), seed)
    _effects(build, trial, sets)
    _hypotheses(build, trial, sets)
    if len(sets.linked):
        _rank_attributes(build, trial, sets, ratings["item_id"].nunique())
    else:
        build.note(
            f"Fewer than {MIN_COMPLETED_ITEMS} rated items gain attributes from another portal, so "
            "only imputation is studied, and there are no attributes to rank."
        )


def _effects(build: Build, trial: Trial, sets: AttributeSets) -> None:
    test, base = trial.test, sets.by_name[BASE]
    plain = trial.tallies("biases", base)
    biases = compare(test, plain, plain)
    rows = {("biases", BASE, ALL_USERS): biases}
    by_set: dict[str, dict[str, Comparison]] = {}
    thirds = {}
    for recommender in RECOMMENDERS:
        before = trial.tallies(recommender, base)
        by_set[recommender] = {
            name: compare(test, before, trial.tallies(recommender, attributes))
            for name, attributes in track(sets.by_name.items(), f"Completeness, {recommender}")
        }
        after = trial.tallies(recommender, sets.by_name[EXTENDED])
        thirds[recommender] = compare_by_activity(test, before, after)
        rows |= {(recommender, name, ALL_USERS): one for name, one in by_set[recommender].items()}
        rows |= {(recommender, EXTENDED, third): one for third, one in thirds[recommender].items()}
        del by_set[recommender][BASE]
    key = tables.COMPLETENESS_EFFECTS.key
    build.write(
        tables.COMPLETENESS_EFFECTS,
        [{**dict(zip(key, names, strict=True)), **one.row()} for names, one in rows.items()],
    )
    extended = {recommender: found[EXTENDED] for recommender, found in by_set.items()}
    build.finding(findings.headline(extended["default"]))
    build.finding(findings.overall(extended, biases))
    for recommender, comparison in extended.items():
        if comparison.direction > 0:
            build.finding(findings.variants(recommender, by_set[recommender], thirds[recommender]))
    build.chart(findings.gain_chart("What each set of attributes gains", "Attributes", by_set))
    build.chart(findings.gain_chart("Which users gain from complete attributes", "Users", thirds))


def _hypotheses(build: Build, trial: Trial, sets: AttributeSets) -> None:
    results, test = Results("completeness"), trial.test
    changes = {"a": (BASE, ADDITIONAL)} if len(sets.linked) else {}
    changes |= {"b": (sets.not_imputed, EXTENDED)} if len(sets.imputed) else {}
    interactions: dict[str, dict[str, Estimate]] = {name: {} for name in RECOMMENDERS}
    for kind, names in changes.items():
        before, after = (sets.by_name[name] for name in names)
        hypotheses = units_of_hypotheses(test, before, after, filled=kind == "b")
        main = {}
        for recommender in RECOMMENDERS:
            old, new = trial.tallies(recommender, before), trial.tallies(recommender, after)
            main[recommender] = compare(test, old, new)
            results.add_estimates(f"{recommender}_h1{kind}", main[recommender].tests)
            for hypothesis, units in hypotheses.items():
                with results.attempt(model := f"{recommender}_{hypothesis.lower()}{kind}"):
                    found = moderate(units, old, new, test["item_id"], build.market.seed)
                    results.add_estimates(
                        model, {name: one.interaction for name, one in found.items()}
                    )
                    sizes = {f"cohens_f2_{name}": one.cohens_f2 for name, one in found.items()}
                    results.add_metrics(model, len(units.moderator), sizes)
                    if "rmse" in found:
                        interactions[recommender][hypothesis + kind] = found["rmse"].interaction
        if len(changes) > 1:
            build.finding(findings.main_hypothesis(kind, main))
    for recommender, tested in interactions.items():
        if tested:
            build.finding(findings.moderators(recommender, tested))
    for note in results.failure_notes():
        build.note(note)
    build.write(tables.COMPLETENESS_ESTIMATES, results.estimates)
    build.write(tables.COMPLETENESS_METRICS, results.metrics)


def _rank_attributes(build: Build, trial: Trial, sets: AttributeSets, items: int) -> None:
    gained = items_per_attribute(sets.linked)
    tried = gained[gained >= MIN_COMPLETED_ITEMS].index[: build.market.studies.ranked_attributes]
    if len(tried) < len(gained):
        build.note(
            f"Of {len(gained)} added attributes, the {len(tried)} fullest are ranked. Each must "
            f"reach {MIN_COMPLETED_ITEMS} rated items; `studies.ranked_attributes` sets how many."
        )
    if tried.empty:
        return
    ranked = {}
    for recommender in RECOMMENDERS:
        before = trial.tallies(recommender, sets.by_name[BASE])
        found = {
            name: compare(trial.test, before, trial.tallies(recommender, sets.only(name)))
            for name in track(tried, f"Single attributes, {recommender}")
        }
        worth = worth_acquiring(found)
        ranked[recommender] = {name: found[name] for name in worth}
        rows: list[dict[str, object]] = [
            {
                "recommender": recommender,
                "rank": rank,
                "attribute": name,
                "coverage": gained[name] / items,
                "worth_acquiring": worth[name],
                **found[name].row(),
            }
            for rank, name in enumerate(worth, start=1)
        ]
        build.write(tables.ATTRIBUTE_WORTH, rows)
        if recommender == "default":
            build.finding(findings.ranking(found, worth))
    build.chart(findings.gain_chart("What each attribute gains alone", "Attribute", ranked))
