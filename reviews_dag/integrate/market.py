"""Complete the items of a market, as steps of a run."""

import pyarrow as pa

from reviews_dag.build import Build
from reviews_dag.charts import Chart, Point
from reviews_dag.errors import UserError
from reviews_dag.integrate import tables
from reviews_dag.integrate.extension import extend_attributes, find_conflicts
from reviews_dag.integrate.imputation import impute_attributes
from reviews_dag.integrate.matching import match_attributes
from reviews_dag.shared_tables import TUNING_ROWS

_CHARTED_ATTRIBUTES = 7
_COMPLETENESS = """
WITH filled AS (
    SELECT DISTINCT portal, item_id, attribute, origin
    FROM (FROM source_attributes UNION ALL BY NAME FROM added_attributes)
), counted AS (
    SELECT portal, attribute, count(*) AS filled_items,
        count(*) FILTER (origin = 'source') AS source_items,
        count(*) FILTER (origin = 'linked') AS linked_items,
        count(*) FILTER (origin = 'imputed') AS imputed_items
    FROM filled GROUP BY ALL
)
SELECT *, source_items / items AS share_before, filled_items / items AS share_after
FROM counted JOIN (SELECT portal, count(*) AS items FROM items GROUP BY portal) USING (portal)
"""
# Attributes have different units, so each error is taken relative to that of the mean or mode.
_POOLED_ERRORS = """
WITH errors AS (
    SELECT * REPLACE ('default' AS method) FROM imputation_errors WHERE chosen
    UNION ALL FROM imputation_errors WHERE method IN ('mean_mode', 'knn_imputer')
), baseline AS (
    SELECT portal, attribute, error AS usual FROM imputation_errors WHERE method = 'mean_mode'
)
SELECT 'integrate' AS stage, method AS model,
    if(measure = 'rmse', 'imputation_relative_rmse', 'imputation_' || measure) AS metric,
    round(weighted_avg(if(measure = 'rmse', error / usual, error), masked_values), 6) AS value,
    sum(masked_values) AS sample_size
FROM errors JOIN baseline USING (portal, attribute)
WHERE masked_values > 0 AND (measure <> 'rmse' OR usual > 0) GROUP BY ALL
"""


def match_portals(build: Build) -> None:
    """Match the portals' attributes, and record where linked items disagree on them."""
    options, (attributes, links) = build.market.integrate, _attributes_and_links(build)
    same, different = options.same_attributes, options.different_attributes
    matches = match_attributes(attributes, links, same, different)
    if len(links) == 0:
        build.note("No items are linked, so no attributes are copied between portals.")
        return
    conflicts = find_conflicts(attributes, links, matches)
    build.write(tables.ATTRIBUTE_MATCHES, matches)
    build.write(tables.ATTRIBUTE_CONFLICTS, conflicts)
    build.figure("Matching attributes", len(matches))
    build.figure("Conflicting values", len(conflicts))


def list_raters(build: Build) -> None:
    """Who rated what, outside the test data of either split."""
    build.write(
        tables.IMPUTATION_RATERS,
        f"""FROM (
            SELECT DISTINCT portal, user_id, item_id FROM reviews
            WHERE user_id IS NOT NULL AND {TUNING_ROWS}
        ) QUALIFY count(*) OVER (PARTITION BY portal, user_id) > 1 ORDER BY ALL""",
    )


def complete_items(build: Build) -> None:
    """Copy attributes from linked items, then impute what is still missing."""
    options, (attributes, links) = build.market.integrate, _attributes_and_links(build)
    linked = extend_attributes(attributes, links, _table(build, "FROM attribute_matches"))
    known = pa.concat_tables([attributes, linked.select(attributes.column_names)])
    names = {name.casefold() for name in known["attribute"].unique().tolist()}
    if unknown := [
        name for name in options.imputation_by_attribute if name.casefold() not in names
    ]:
        raise UserError(
            f"integrate.imputation_by_attribute names {unknown[0]!r}, which no item has."
        )
    if len(attributes) == 0:
        build.note("The dumps give no attributes of the items, so there is nothing to complete.")
        return
    imputation = impute_attributes(
        known,
        _table(build, "SELECT portal, item_id, name, latitude, longitude FROM items"),
        method=options.imputation,
        ratings=_table(build, "FROM imputation_raters"),
        seed=build.market.seed,
        by_attribute=options.imputation_by_attribute,
    )
    build.write(tables.ADDED_ATTRIBUTES, pa.concat_tables([linked, imputation.values]))
    build.write(tables.IMPUTATION_ERRORS, imputation.errors)
    build.write(tables.COMPLETENESS, _COMPLETENESS)
    build.write(tables.INTEGRATE_METRICS, _POOLED_ERRORS)
    _describe_completeness(build)
    _describe_errors(build)


def _attributes_and_links(build: Build) -> tuple[pa.Table, pa.Table]:
    attributes = _table(build, "SELECT portal, item_id, attribute, value FROM source_attributes")
    return attributes, _table(build, "FROM links")


def _table(build: Build, query: str) -> pa.Table:
    return build.db.sql(query).to_arrow_table()


def _describe_completeness(build: Build) -> None:
    cells, own, linked, imputed = build.db.sql(
        """SELECT sum(items), sum(source_items), sum(linked_items), sum(imputed_items)
        FROM completeness"""
    ).fetchall()[0]
    shares = {"source": own, "linked": own + linked, "imputed": own + linked + imputed}
    row = {"stage": "integrate", "metric": "completeness"}
    rows = [{**row, "model": model, "value": filled / cells} for model, filled in shares.items()]
    build.write(tables.INTEGRATE_METRICS, rows)
    before, after = f"{own / cells:.0%}", f"{shares['imputed'] / cells:.0%}"
    build.figure("Completeness before", before)
    build.figure("Completeness after", after)
    if linked + imputed == 0:
        build.note("No attribute value could be copied from a linked item or needed imputing.")
        return
    counts = {"copied from other portals": linked, "estimated": imputed}
    filled = " and ".join(f"{count:,} were {how}" for how, count in counts.items() if count)
    build.finding(
        f"Of the missing facts about items, {filled}, which takes the share of known facts from "
        f"{before} to {after}."
    )
    gains = build.db.sql(
        f"""SELECT portal || ': ' || attribute, share_before, share_after FROM completeness
        WHERE share_after > share_before
        ORDER BY share_after - share_before DESC, 1 LIMIT {_CHARTED_ATTRIBUTES}"""
    ).fetchall()
    points = [
        Point(x=name, y=share, series=series)
        for name, *both in gains
        for series, share in zip(("Before", "After"), both, strict=True)
    ]
    build.chart(
        Chart(
            title="The attributes that gained most",
            kind="bar",
            x_label="Attribute",
            y_label="Items with a value",
            points=points,
            percent=True,
            caption="After counts the values copied from linked items and the estimated ones.",
        )
    )


def _describe_errors(build: Build) -> None:
    query = "SELECT model, value FROM integrate_metrics WHERE metric = 'imputation_share_wrong'"
    if wrong := dict(build.db.sql(query).fetchall()):
        build.finding(
            f"On known values that were hidden as a test, the estimates were wrong "
            f"{wrong['default']:.0%} of the time, against {wrong['mean_mode']:.0%} for the most "
            f"common value and {wrong['knn_imputer']:.0%} for scikit-learn's KNNImputer."
        )
