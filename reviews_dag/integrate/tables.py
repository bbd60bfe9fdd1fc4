"""Contracts of the integrate stage's tables."""

from typing import get_args

from reviews_dag.contracts import Column, Reference, Rule, Table
from reviews_dag.integrate.options import Method
from reviews_dag.shared_tables import ITEM_ATTRIBUTES, METRICS

_PORTAL = Column("portal", "VARCHAR", "The portal.")
_ITEM = Column("item_id", "VARCHAR", "The portal's own id of the item.")
_ATTRIBUTE = Column("attribute", "VARCHAR", "The attribute, as that portal names it.")

ATTRIBUTE_MATCHES = Table(
    "attribute_matches",
    "One row per pair of attributes in two portals that mean the same. All others are additional.",
    (
        Column("left_portal", "VARCHAR", "The first portal by name."),
        Column("left_attribute", "VARCHAR", "Its attribute."),
        Column("right_portal", "VARCHAR", "The other portal."),
        Column("right_attribute", "VARCHAR", "Its attribute."),
        Column("name_similarity", "DOUBLE", "How alike the two names are.", between=(0, 1)),
        Column(
            "agreement",
            "DOUBLE",
            "The share of compared links whose items have a value in common.",
            nullable=True,
            between=(0, 1),
        ),
        Column("linked_items", "BIGINT", "The links compared, 1,000 at most.", between=(0, None)),
        Column("origin", "VARCHAR", "Who matched them.", one_of=("proposed", "user")),
    ),
    key=("left_portal", "left_attribute", "right_portal"),
)

ATTRIBUTE_CONFLICTS = Table(
    "attribute_conflicts",
    "One row per link and matched attribute on which the portals disagree. Each keeps its value.",
    (
        _PORTAL,
        _ITEM,
        _ATTRIBUTE,
        Column("value", "VARCHAR", "The item's own values."),
        Column("other_portal", "VARCHAR", "The linked item's portal."),
        Column("other_id", "VARCHAR", "The linked item."),
        Column("other_value", "VARCHAR", "The linked item's values."),
    ),
    key=("portal", "item_id", "attribute", "other_portal", "other_id"),
    references=(Reference(("portal", "item_id"), "items"),),
)

IMPUTATION_RATERS = Table(
    "imputation_raters",
    "One row per user and item in the training data of both splits, for per-user imputation.",
    (_PORTAL, Column("user_id", "VARCHAR", "A user who rated several items."), _ITEM),
)

ADDED_ATTRIBUTES = ITEM_ATTRIBUTES.part(
    "added_attributes",
    "One row per attribute value that was copied from a linked item or imputed.",
    rules=(
        Rule(
            "no_source_value_overwritten",
            "Values are added only where the item's own portal gives none.",
            "FROM added_attributes SEMI JOIN source_attributes USING (portal, item_id, attribute)",
        ),
        Rule(
            "one_origin",
            "An item's attribute is either linked or imputed.",
            """SELECT portal, item_id, attribute FROM added_attributes GROUP BY ALL
            HAVING NOT (bool_and(origin = 'linked') OR bool_and(origin = 'imputed'))""",
        ),
    ),
)

COMPLETENESS = Table(
    "completeness",
    "One row per portal and attribute, with how many items have it before and after this stage.",
    (
        _PORTAL,
        _ATTRIBUTE,
        Column("items", "BIGINT", "The portal's items.", between=(1, None)),
        Column("source_items", "BIGINT", "Items with a value of their own.", between=(0, None)),
        Column("linked_items", "BIGINT", "Items that gained one by a link.", between=(0, None)),
        Column("imputed_items", "BIGINT", "Items with an imputed one.", between=(0, None)),
        Column("share_before", "DOUBLE", "The share with a value before.", between=(0, 1)),
        Column("share_after", "DOUBLE", "The share with a value after.", between=(0, 1)),
    ),
    key=("portal", "attribute"),
)

IMPUTATION_ERRORS = Table(
    "imputation_errors",
    "One row per imputed attribute and method, with its error on masked values that played no "
    "part in the choice.",
    (
        _PORTAL,
        _ATTRIBUTE,
        Column(
            "method",
            "VARCHAR",
            "The method; scikit-learn's KNNImputer is there for comparison only.",
            one_of=(*get_args(Method), "knn_imputer"),
        ),
        Column(
            "measure",
            "VARCHAR",
            "For numbers, single choices and sets of values.",
            one_of=("rmse", "share_wrong", "jaccard_distance"),
        ),
        Column("error", "DOUBLE", "Lower is better.", nullable=True, between=(0, None)),
        Column("masked_values", "BIGINT", "The values behind it.", between=(0, None)),
        Column("chosen", "BOOLEAN", "Whether this method filled the attribute."),
    ),
    key=("portal", "attribute", "method"),
)

INTEGRATE_METRICS = METRICS.part(
    "integrate_metrics", "One row per figure on completeness and on the error of imputation."
)
