"""The steps of the studies stage: one a study, none depending on another."""

from pathlib import Path

from reviews_dag.aspects.steps import EXTRACTOR_INPUTS, EXTRACTOR_OPTIONS, watch_extractor
from reviews_dag.language_tools.locations import installed_tools
from reviews_dag.steps import Step
from reviews_dag.studies import tables

SHIPPED_PERSONALITY_MODEL = Path(__file__).parent / "stars" / "big_five.parquet"

DYNAMICS = Step(
    "dynamics_study",
    "studies",
    "reviews_dag.studies.dynamics.step:study_dynamics",
    outputs=(tables.DYNAMICS_ESTIMATES, tables.DYNAMICS_METRICS, tables.ADJUSTED_RATINGS),
    inputs=("items", "reviews", "mentions"),
    options=("studies.min_item_reviews", "studies.variant_reviews", "studies.shuffles"),
    slow=True,
)
STARS = Step(
    "stars_study",
    "studies",
    "reviews_dag.studies.stars.step:study_stars",
    outputs=(tables.STAR_PERSPECTIVES, tables.STARS_ESTIMATES, tables.STARS_METRICS),
    inputs=("reviews", "source_attributes", "added_attributes", "sentences", "mentions"),
    options=("studies.reviews_per_star",),
    watch=lambda market, edits: SHIPPED_PERSONALITY_MODEL,
    slow=True,
)
COMPLETENESS = Step(
    "completeness_study",
    "studies",
    "reviews_dag.studies.completeness.step:study_completeness",
    outputs=(
        tables.COMPLETENESS_EFFECTS,
        tables.ATTRIBUTE_WORTH,
        tables.COMPLETENESS_ESTIMATES,
        tables.COMPLETENESS_METRICS,
    ),
    inputs=(
        "profile",
        "reviews",
        "source_attributes",
        "added_attributes",
        "attribute_matches",
        "links",
        "rule_links",
        "ensemble_links",
        "model_settings",
    ),
    options=("studies.completeness_ratings", "studies.ranked_attributes"),
    slow=True,
)
RULES = Step(
    "rules_study",
    "studies",
    "reviews_dag.studies.rules.step:study_rules",
    outputs=(tables.TAGGER_RULES, tables.RULES_METRICS, tables.BIAS_AUDIT, tables.RULES_ESTIMATES),
    inputs=(*EXTRACTOR_INPUTS, "reviews", "sentences", "mentions"),
    options=(*EXTRACTOR_OPTIONS, "studies.rule_sentences", "studies.audit_sentences"),
    watch=lambda market, edits: (installed_tools(), watch_extractor(market, edits)),
    slow=True,
)

STEPS = (DYNAMICS, STARS, COMPLETENESS, RULES)
