"""The steps of the link stage."""

from reviews_dag.link import tables
from reviews_dag.steps import Step

LABELS_FOLDER = "link_labels"

_INPUTS = ("profile", "items", "source_attributes")

LINK_ITEMS = Step(
    name="link_items",
    stage="link",
    function="reviews_dag.link.market:link_items",
    outputs=(
        tables.ENTITIES,
        tables.LINKS,
        tables.LINK_CANDIDATES,
        tables.LINK_EVIDENCE,
        tables.LINK_METRICS,
    ),
    inputs=_INPUTS,
    options=("link.method",),
    watch=lambda market, edits: edits / LABELS_FOLDER,
)
LINK_BASELINES = Step(
    name="link_baselines",
    stage="link",
    function="reviews_dag.link.market:link_baselines",
    outputs=(tables.RULE_LINKS, tables.ENSEMBLE_LINKS, tables.LINK_BASELINE_METRICS),
    inputs=(*_INPUTS, "links"),
    options=("link.baselines",),
)
STEPS = (LINK_ITEMS, LINK_BASELINES)
