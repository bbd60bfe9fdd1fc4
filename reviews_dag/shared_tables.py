"""What stages share: the tables that several add rows to, and SQL that several need."""

from reviews_dag.contracts import Column, Reference, Table

# The rows of `reviews` that are test rows of neither split: what a stage may learn or tune on.
TUNING_ROWS = "split = 'train' AND time_split IS DISTINCT FROM 'test'"
PRIMARY = "portal = (SELECT primary_portal FROM profile)"
NET_SENTIMENT = "sign(count_if(polarity = 'positive') - count_if(polarity = 'negative'))"

ITEM_ATTRIBUTES = Table(
    "item_attributes",
    "One row per item and attribute value.",
    (
        Column("portal", "VARCHAR", "The item's portal."),
        Column("item_id", "VARCHAR", "The portal's own id of the item."),
        Column("attribute", "VARCHAR", "The attribute's name."),
        Column("value", "VARCHAR", "One value; an attribute with several has several rows."),
        Column(
            "origin",
            "VARCHAR",
            "Where the value comes from.",
            one_of=("source", "linked", "imputed", "text"),
        ),
    ),
    key=("portal", "item_id", "attribute", "value"),
    references=(Reference(("portal", "item_id"), "items"),),
)

METRICS = Table(
    "metrics",
    "One row per measured figure.",
    (
        Column("stage", "VARCHAR", "The stage that measured it."),
        Column("model", "VARCHAR", "The model or method measured."),
        Column("metric", "VARCHAR", "What was measured."),
        Column("value", "DOUBLE", "The figure."),
        Column("low", "DOUBLE", "Lower end of its 95% interval.", nullable=True),
        Column("high", "DOUBLE", "Upper end of its 95% interval.", nullable=True),
        Column("sample_size", "BIGINT", "Cases behind it.", nullable=True, between=(0, None)),
    ),
    key=("stage", "model", "metric"),
)

ESTIMATES = Table(
    "estimates",
    "One row per fitted coefficient.",
    (
        Column("study", "VARCHAR", "The study."),
        Column("model", "VARCHAR", "The model within the study."),
        Column("term", "VARCHAR", "The variable."),
        Column("estimate", "DOUBLE", "The coefficient."),
        Column("std_error", "DOUBLE", "Its standard error.", nullable=True, between=(0, None)),
        Column("p_value", "DOUBLE", "Two-sided p-value.", nullable=True, between=(0, 1)),
    ),
    key=("study", "model", "term"),
)
