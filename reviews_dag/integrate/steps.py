"""The steps of the integrate stage."""

from reviews_dag.integrate import tables
from reviews_dag.steps import Step

MATCH_ATTRIBUTES = Step(
    name="match_attributes",
    stage="integrate",
    function="reviews_dag.integrate.market:match_portals",
    outputs=(tables.ATTRIBUTE_MATCHES, tables.ATTRIBUTE_CONFLICTS),
    inputs=("items", "source_attributes", "links"),
    options=("integrate.same_attributes", "integrate.different_attributes"),
)
# The only step here that reads reviews. As it is slow, a night with a few new reviews keeps its
# result, and so skips the imputation too.
LIST_RATERS = Step(
    name="list_raters",
    stage="integrate",
    function="reviews_dag.integrate.market:list_raters",
    outputs=(tables.IMPUTATION_RATERS,),
    inputs=("reviews",),
    slow=True,
)
COMPLETE_ITEMS = Step(
    name="complete_items",
    stage="integrate",
    function="reviews_dag.integrate.market:complete_items",
    outputs=(
        tables.ADDED_ATTRIBUTES,
        tables.COMPLETENESS,
        tables.IMPUTATION_ERRORS,
        tables.INTEGRATE_METRICS,
    ),
    inputs=("items", "source_attributes", "links", "attribute_matches", "imputation_raters"),
    options=("integrate.imputation", "integrate.imputation_by_attribute"),
)
STEPS = (MATCH_ATTRIBUTES, LIST_RATERS, COMPLETE_ITEMS)
