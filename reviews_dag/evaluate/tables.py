"""Contracts of the evaluate stage's outputs. Items and users are those of the primary portal."""

from reviews_dag.contracts import Check, Column, Folder, Reference, Rule, Table
from reviews_dag.shared_tables import METRICS, PRIMARY
from reviews_dag.train.tables import MODEL_FILE

NOT_WORSE = "not_worse_than_published"
_ITEM = Column("item_id", "VARCHAR", "The item, on the primary portal.")
_KNOWN_ITEM = Reference(("item_id",), "items")
_ASPECT = Column("aspect", "VARCHAR", "The aspect, as in `vocabulary`.")
_RATING = Column("rating", "DOUBLE", "Predicted stars.", between=(0, 5))
_P_LIKE = Column("p_like", "DOUBLE", "Chance of 4 stars or more.", between=(0, 1))
_TREND = Column(
    "trend",
    "VARCHAR",
    "Whether recent reviews differ from earlier ones beyond chance; null if either are too few.",
    nullable=True,
    one_of=("improving", "declining", "steady"),
)


def _share(name: str, description: str) -> Column:
    return Column(name, "DOUBLE", description, nullable=True, between=(0, 1))


def _stars(name: str, description: str) -> Column:
    return Column(name, "DOUBLE", description, nullable=True, between=(0, 5))


def _count(name: str, description: str) -> Column:
    return Column(name, "BIGINT", description, between=(0, None))


RECOMMENDER_METRICS = METRICS.part(
    "recommender_metrics",
    "One row per figure of a recommender on held-out reviews. `default` is the served one; "
    "metrics of the split by time end in `_by_time`.",
)

TEST_PREDICTIONS = Table(
    "test_predictions",
    "One row per split and test review, predicted by the default model without having seen it; "
    "a stable sample of 100,000 where there are more.",
    (
        Column("split", "VARCHAR", "Which split held it out.", one_of=("random", "time")),
        Column("review_id", "VARCHAR", "The review, on the primary portal."),
        Column("user_id", "VARCHAR", "Its user.", nullable=True),
        _ITEM,
        _RATING,
        _P_LIKE,
    ),
    key=("split", "review_id"),
    references=(Reference(("review_id",), "reviews"),),
    checks=(
        Check(
            NOT_WORSE,
            "The model is not clearly worse than the last published one on the same reviews.",
        ),
    ),
)

FOLLOWED_ADVICE = Table(
    "followed_advice",
    "One row per audience, kind of advice and method: the likes among test reviews that mention "
    "the aspect which the method named first. Nobody saw the advice, so these are not effects.",
    (
        Column("audience", "VARCHAR", "Who controls the aspects.", one_of=("user", "manager")),
        Column("advice", "VARCHAR", "The kind of advice.", one_of=("try", "avoid")),
        Column("model", "VARCHAR", "The method; `average` is all reviews that mention any aspect."),
        _count("reviews", "Test reviews that mention the named aspect."),
        Column("like_share", "DOUBLE", "Their share of likes.", between=(0, 1)),
        _share("low", "Lower end of its 95% interval."),
        _share("high", "Upper end of its 95% interval."),
        _share("p_value", "Welch's t-test against the other test reviews."),
        _share("p_value_against_sulm", "The same against the reviews of SULM's row."),
        _share("p_value_against_default", "The same against the reviews of the default's row."),
    ),
    key=("audience", "advice", "model"),
)

SERVED_MODEL = Folder(
    "served_model",
    "The models that `predict`, `recommend` and `advise` answer from, refitted on all reviews.",
    files=(MODEL_FILE,),
)

RECOMMENDATIONS = Table(
    "recommendations",
    "One row per user and rank. A list is shorter where the user's areas have few items left.",
    (
        Column("user_id", "VARCHAR", "The user, on the primary portal."),
        Column("rank", "INTEGER", "1 for the first choice.", between=(1, None)),
        _ITEM,
        _RATING,
        _P_LIKE,
        Column("try_aspects", "VARCHAR[]", "Up to three aspects to try, best first."),
        Column("avoid_aspects", "VARCHAR[]", "Up to three aspects to avoid, worst first."),
    ),
    key=("user_id", "rank"),
    references=(_KNOWN_ITEM,),
    rules=(
        Rule(
            "not_yet_rated",
            "No user is offered an item that they have rated.",
            f"FROM recommendations SEMI JOIN (FROM reviews WHERE {PRIMARY}) "
            "USING (user_id, item_id)",
        ),
        Rule(
            "not_closed",
            "No closed business is offered.",
            f"FROM recommendations SEMI JOIN (FROM items WHERE {PRIMARY} AND is_closed) "
            "USING (item_id)",
        ),
    ),
)

ITEM_STANDINGS = Table(
    "item_standings",
    "One row per item: its stars beside those of its peers, recently and before.",
    (
        _ITEM,
        _count("reviews", "Its ratings."),
        _stars("mean_rating", "Their mean."),
        Column("peer_group", "VARCHAR", "The narrowest category and area with enough rated items."),
        _count("peers", "The other rated items in that group."),
        _stars("peer_rating", "The mean of their ratings."),
        Column("peer_rank", "INTEGER", "Its place in the group, from 1.", True, (1, None)),
        Column("recent_since", "DATE", "Start of the market's latest 30% of reviews.", True),
        _stars("recent_rating", "Its mean since then."),
        _stars("earlier_rating", "Its mean before."),
        _stars("recent_peer_rating", "Its peers' mean since then."),
        _stars("earlier_peer_rating", "Its peers' mean before."),
        _TREND,
    ),
    key=("item_id",),
    references=(_KNOWN_ITEM,),
)

ITEM_YEARS = Table(
    "item_years",
    "One row per item and year in which it was rated.",
    (
        _ITEM,
        Column("year", "INTEGER", "The year."),
        _count("reviews", "Its ratings in that year."),
        _stars("mean_rating", "Their mean."),
        _stars("peer_rating", "Its peers' mean in that year."),
    ),
    key=("item_id", "year"),
    references=(_KNOWN_ITEM,),
)

ITEM_SCORECARDS = Table(
    "item_scorecards",
    "One row per item and aspect that two or more reviews mention, those of linked portals too.",
    (
        _ITEM,
        _ASPECT,
        Column("category", "VARCHAR", "The aspect's category.", nullable=True),
        Column("terms", "VARCHAR[]", "The words that its reviews use most for the aspect."),
        _count("mentions", "Reviews that mention it."),
        _count("positive", "Those that speak well of it, on balance."),
        _count("negative", "Those that speak badly of it."),
        _share("positive_share", "Positive among positive and negative."),
        _share("peer_share", "The same share over its peers."),
        _share("recent_share", "Its share since `item_standings.recent_since`."),
        _share("earlier_share", "Its share before."),
        _share("recent_peer_share", "Its peers' share since then."),
        _share("earlier_peer_share", "Its peers' share before."),
        _TREND,
        Column(
            "verdict",
            "VARCHAR",
            "Above the peers' standard, or clearly below it and in the management's hands.",
            nullable=True,
            one_of=("strength", "fix"),
        ),
        Column("priority", "INTEGER", "Order within the verdict, from 1.", True, (1, None)),
        Column(
            "impact", "DOUBLE", "Share of likes that goes with its distance from that standard."
        ),
        Column("user_controls", "BOOLEAN", "Whether a user can choose it."),
        Column("management_controls", "BOOLEAN", "Whether the management can change it."),
    ),
    key=("item_id", "aspect"),
    references=(_KNOWN_ITEM,),
)

ASPECT_QUOTES = Table(
    "aspect_quotes",
    "One row per quote: up to two for each item, aspect and polarity.",
    (
        _ITEM,
        _ASPECT,
        Column("polarity", "VARCHAR", "Praise or complaint.", one_of=("positive", "negative")),
        Column("rank", "INTEGER", "1 for the better quote.", between=(1, None)),
        Column("portal", "VARCHAR", "The review's portal, which may be a linked one."),
        Column("review_id", "VARCHAR", "The review."),
        Column("term", "VARCHAR", "The words that name the aspect.", nullable=True),
        Column("opinion", "VARCHAR", "The words that judge it.", nullable=True),
        Column("quote", "VARCHAR", "The sentence, word for word."),
    ),
    key=("item_id", "aspect", "polarity", "rank"),
    references=(_KNOWN_ITEM, Reference(("portal", "review_id"), "reviews")),
)
