"""Contracts of the studies' outputs."""

from reviews_dag.contracts import Check, Column, Reference, Rule, Table
from reviews_dag.shared_tables import ESTIMATES, METRICS

_SHARE = (0, 1)
_COUNT = (0, None)

MODELS_ESTIMATED = Check(
    "models_estimated",
    "The main models converged, without separation. One that did not has no rows.",
    blocking=False,
)

# This part bears the plain name, so that an asset called `estimates` exists.
DYNAMICS_ESTIMATES = ESTIMATES.part(
    "estimates",
    "One row per fitted coefficient. This asset holds those of the rating dynamics; in queries "
    "the other studies' rows join them.",
    rules=(
        Rule(
            "thresholds_rise",
            "The thresholds of an ordered model rise from level to level.",
            """FROM estimates WHERE study = 'dynamics' AND starts_with(term, 'threshold_')
            QUALIFY estimate <= lag(estimate) OVER (PARTITION BY model ORDER BY term)""",
        ),
    ),
    checks=(MODELS_ESTIMATED,),
)
DYNAMICS_METRICS = METRICS.part("dynamics_metrics", "One row per fit measure of a dynamics model.")
ADJUSTED_RATINGS = Table(
    "adjusted_ratings",
    "One row per item with dated reviews: its rating had it been reviewed at typical moments, by "
    "typical reviewers.",
    (
        Column("portal", "VARCHAR", "The item's portal."),
        Column("item_id", "VARCHAR", "The portal's own id of the item."),
        Column("reviews", "BIGINT", "Its dated reviews.", between=(1, None)),
        Column("mean_rating", "DOUBLE", "Their mean rating.", between=(0, 5)),
        Column("position_effect", "DOUBLE", "Stars owed to the time and order of its reviews."),
        Column("reviewer_effect", "DOUBLE", "Stars owed to how kindly its reviewers rate others."),
        Column("adjusted_rating", "DOUBLE", "The mean without both effects.", between=(0, 5)),
    ),
    key=("portal", "item_id"),
    references=(Reference(("portal", "item_id"), "items"),),
)

STARS_ESTIMATES = ESTIMATES.part(
    "stars_estimates",
    "One row per coefficient of the generalized ordered probit that explains the stars.",
    checks=(
        MODELS_ESTIMATED,
        Check("low_collinearity", "Every variance inflation factor is below 10.", blocking=False),
    ),
)
STARS_METRICS = METRICS.part(
    "stars_metrics", "One row per fit measure or variance inflation factor of that model."
)
STAR_PERSPECTIVES = Table(
    "star_perspectives",
    "One row per group of variables that explains the stars.",
    (
        Column("perspective", "VARCHAR", "Aspects, contexts, traits or characteristics."),
        Column("variables", "VARCHAR[]", "Its variables, as named in `estimates`."),
        Column("partial_r2", "DOUBLE", "Nagelkerke R2 lost without it.", between=_SHARE),
        Column("share", "DOUBLE", "That loss, scaled to sum to the model's R2.", between=_SHARE),
        Column("bic_gain", "DOUBLE", "How much it lowers the BIC; over 10 is strong evidence."),
        Column("likelihood_ratio", "DOUBLE", "Twice the log-likelihood it adds.", between=_COUNT),
        Column("p_value", "DOUBLE", "Of the likelihood-ratio test.", between=_SHARE),
        Column(
            "clustered_p_value",
            "DOUBLE",
            "Of Wald's test on its mean coefficients, with errors clustered by item.",
            nullable=True,
            between=_SHARE,
        ),
    ),
    key=("perspective",),
    rules=(
        Rule(
            "shares_add_up",
            "The shares sum to the model's R2.",
            """FROM stars_metrics WHERE model = 'gopm' AND metric = 'nagelkerke_r2'
            AND abs(value - (SELECT sum(share) FROM star_perspectives)) > 1e-6""",
        ),
    ),
)

COMPLETENESS_ESTIMATES = ESTIMATES.part(
    "completeness_estimates", "One row per coefficient of the completeness hypotheses H1 to H5."
)
COMPLETENESS_METRICS = METRICS.part(
    "completeness_metrics", "One row per effect size (Cohen's f2) of the hypotheses H2 to H5."
)
_RECOMMENDER = Column("recommender", "VARCHAR", "`cbmf` as published, `default` or `biases`.")
_GAIN = (
    Column("rmse_gain", "DOUBLE", "Fall in RMSE against the base attributes, as a share of it."),
    Column("low", "DOUBLE", "Lower end of the gain's 95% interval.", nullable=True),
    Column("high", "DOUBLE", "Upper end of the gain's 95% interval.", nullable=True),
    Column("p_value", "DOUBLE", "Of the paired t-test.", nullable=True, between=_SHARE),
)
COMPLETENESS_EFFECTS = Table(
    "completeness_effects",
    "One row per recommender, set of attributes and group of users, scored on the test split.",
    (
        _RECOMMENDER,
        Column("attribute_set", "VARCHAR", "The attributes that it was fitted with."),
        Column("users", "VARCHAR", "`all`, or a third of them by activity."),
        Column("ratings", "BIGINT", "Test ratings scored.", between=(1, None)),
        Column("rmse", "DOUBLE", "Root mean squared error in stars.", between=_COUNT),
        Column("precision", "DOUBLE", "Of rounded predictions, mean over stars.", between=_SHARE),
        Column("recall", "DOUBLE", "Of rounded predictions, mean over stars.", between=_SHARE),
        Column("f1", "DOUBLE", "The harmonic mean of those two.", between=_SHARE),
        *_GAIN,
    ),
    key=("recommender", "attribute_set", "users"),
    rules=(
        Rule(
            "same_test_ratings",
            "Every recommender and set of attributes is scored on the same ratings.",
            """SELECT users FROM completeness_effects
            GROUP BY users HAVING min(ratings) < max(ratings)""",
        ),
    ),
)
ATTRIBUTE_WORTH = Table(
    "attribute_worth",
    "One row per recommender and attribute of another portal, added alone to the base attributes.",
    (
        _RECOMMENDER,
        Column("rank", "INTEGER", "1 is the attribute that helps most.", between=(1, None)),
        Column("attribute", "VARCHAR", "The attribute."),
        Column("coverage", "DOUBLE", "Share of the rated items that get it.", between=_SHARE),
        *_GAIN,
        Column("worth_acquiring", "BOOLEAN", "It gains 0.1% or more, at Holm-corrected p < 0.05."),
    ),
    key=("recommender", "attribute"),
)

RULES_METRICS = METRICS.part(
    "rules_metrics",
    "One row per measure of a rule set: fidelity, precision, recall, rules, argument values.",
)
TAGGER_RULES = Table(
    "tagger_rules",
    "One row per rule that reconstructs the tagger. Of the rules that a token meets, the first "
    "decides.",
    (
        Column("target", "VARCHAR", "The tokens to find.", one_of=("aspect", "opinion")),
        Column("setup", "VARCHAR", "`L1` or `L2`, with `words` or with building `blocks`."),
        Column("selection", "VARCHAR", "How it was chosen.", one_of=("default", "published")),
        Column("rank", "INTEGER", "Its place in the list, most precise first.", between=(1, None)),
        Column("condition", "VARCHAR", "The token's tag, then any relation to another token."),
        Column("description", "VARCHAR", "The same in plain words."),
        Column("marks", "BOOLEAN", "True if it marks the token; false for an exception."),
        Column("precision", "DOUBLE", "How often the tagger agrees, in training.", between=_SHARE),
        Column("tokens_decided", "BIGINT", "Tokens that it decides there.", between=_COUNT),
        Column("example", "VARCHAR", "A sentence that meets it, the token in brackets."),
        Column(
            "sensitive_topic",
            "VARCHAR",
            "Set if it names a word for one of these.",
            nullable=True,
            one_of=("gender", "origin", "religion"),
        ),
    ),
    key=("target", "setup", "selection", "rank"),
    rules=(
        Rule(
            "most_precise_first",
            "No rule is more precise than one before it.",
            """FROM tagger_rules QUALIFY "precision" > lag("precision")
            OVER (PARTITION BY target, setup, selection ORDER BY rank)""",
        ),
    ),
)
RULES_ESTIMATES = ESTIMATES.part(
    "rules_estimates", "One row per share of predictions that a word swap changes, or score shift."
)
BIAS_AUDIT = Table(
    "bias_audit",
    "One row per kind of word swap, with the number of sentences that the tagger then reads "
    "differently.",
    (
        Column("swap", "VARCHAR", "The words exchanged; `control` exchanges neutral ones."),
        Column("sentences", "BIGINT", "Sentences tried.", between=(1, None)),
        Column("changed", "BIGINT", "Those with any of the next three changes.", between=_COUNT),
        Column("aspects_changed", "BIGINT", "Other words are aspect terms.", between=_COUNT),
        Column("opinions_changed", "BIGINT", "Other words are opinion terms.", between=_COUNT),
        Column("polarities_changed", "BIGINT", "A polarity is different.", between=_COUNT),
        Column("mean_score_shift", "DOUBLE", "Mean change of the sentiment score (-1 to 1)."),
        Column(
            "shift_p_value", "DOUBLE", "Sign test of that shift.", nullable=True, between=_SHARE
        ),
        Column(
            "control_p_value",
            "DOUBLE",
            "Fisher's test that more sentences change than under the control.",
            nullable=True,
            between=_SHARE,
        ),
        Column("example", "VARCHAR", "The shortest sentence that changed.", nullable=True),
        Column("swapped_example", "VARCHAR", "That sentence after the swap.", nullable=True),
    ),
    key=("swap",),
    rules=(
        Rule(
            "changes_add_up",
            "No count exceeds the one that contains it.",
            """FROM bias_audit WHERE changed > sentences
            OR greatest(aspects_changed, opinions_changed, polarities_changed) > changed""",
        ),
    ),
)
