"""Link the portals of a market, as steps of a run."""

import duckdb
import pyarrow as pa

from reviews_dag.build import Build
from reviews_dag.link import tables
from reviews_dag.link.entity_ids import assign_entity_ids
from reviews_dag.link.item_tables import portal_tables
from reviews_dag.link.labels import Label, saved_labels
from reviews_dag.link.linker import Linkage
from reviews_dag.link.options import Method
from reviews_dag.link.records import Records, prepare_records
from reviews_dag.link.steps import LABELS_FOLDER
from reviews_dag.link.validation import estimate_quality


def link_items(build: Build) -> None:
    """Merge duplicates, link the portals, and apply the user's labels."""
    portals, method = _records(build), build.market.link.method
    labels = saved_labels(build.edits / LABELS_FOLDER)
    linkage = Linkage(portals, method, build.market.seed, labels)
    published = build.previous_table(tables.ENTITIES.name)
    previous = None if published is None else published.to_arrow_table()
    build.write(tables.ENTITIES, assign_entity_ids(build.db, linkage.entities, previous))
    duplicates = _count(
        build, "SELECT count(*) - count(DISTINCT (portal, entity_id)) FROM entities"
    )
    build.figure("Duplicates within a portal", duplicates)
    build.write(tables.LINK_METRICS, [_metric(method, "duplicates", duplicates)])
    if linkage.unknown_labels:
        build.note(
            f"{len(linkage.unknown_labels):,} link labels name items that the dumps do not hold, "
            f"such as {linkage.unknown_labels[0]}. They are kept, and apply if the items return."
        )
    if len(portals) < 2:
        build.note("The market has one portal, so there is nothing to link.")
        return
    build.write(tables.LINKS, linkage.links)
    build.write(tables.LINK_CANDIDATES, linkage.candidates)
    for evidence in linkage.evidence(near_misses=True):
        build.write(tables.LINK_EVIDENCE, evidence)
    build.write(tables.LINK_METRICS, [_metric(method, "links", len(linkage.links))])
    _describe_links(build, next(iter(portals)), len(linkage.links))
    _describe_quality(build, linkage.candidates, labels)


def link_baselines(build: Build) -> None:
    """Run the paper's two methods, and say how far they agree with `links`."""
    if not build.market.link.baselines:
        build.note("The paper's linking methods are switched off by `link.baselines`.")
        return
    if _count(build, "SELECT count(DISTINCT portal) FROM items") < 2:
        build.note("The market has one portal, so the paper's linking methods did not run.")
        return
    portals = _records(build)
    methods: tuple[Method, ...] = ("ensemble", "rule")
    for method, table in zip(methods, (tables.ENSEMBLE_LINKS, tables.RULE_LINKS), strict=True):
        links = Linkage(portals, method, build.market.seed).links
        build.write(table, links)
        key = ", ".join(table.key)
        shared = _count(build, f"SELECT count(*) FROM {table.name} JOIN links USING ({key})")
        build.figure(f"Links by the paper's {method}", len(links))
        build.finding(
            f"The published {method} method finds {len(links):,} links, of which {shared:,} are "
            "among the links used here."
        )
        counts = {"baseline_links": len(links), "baseline_links_shared": shared}
        build.write(tables.LINK_BASELINE_METRICS, [_metric(method, *c) for c in counts.items()])


def market_tables(db: duckdb.DuckDBPyConnection) -> dict[str, pa.Table]:
    """A wide table of items for each portal, the primary one first."""
    primary = db.sql("SELECT any_value(primary_portal) FROM profile").fetchall()[0][0]
    attributes = db.sql("FROM source_attributes").to_arrow_table()
    return portal_tables(db.sql("FROM items").to_arrow_table(), attributes, primary)


def _records(build: Build) -> dict[str, Records]:
    return {name: prepare_records(table, name) for name, table in market_tables(build.db).items()}


def _describe_links(build: Build, primary: str, links: int) -> None:
    linked = _count(
        build, "SELECT count(DISTINCT left_id) FROM links WHERE left_portal = ?", primary
    )
    items = _count(build, "SELECT count(*) FROM items WHERE portal = ?", primary)
    build.figure("Links", links)
    if links == 0:
        build.note("No item was found on more than one portal.")
    else:
        build.finding(
            f"{linked:,} of the {items:,} items on {primary} were also found on another portal."
        )


def _describe_quality(build: Build, candidates: pa.Table, labels: list[Label]) -> None:
    quality = estimate_quality(candidates, labels)
    for name, estimate in quality.estimates.items():
        interval = {"low": estimate.low, "high": estimate.high}
        row = _metric(build.market.link.method, name, estimate.value) | interval
        build.write(tables.LINK_METRICS, [row | {"sample_size": quality.labelled_pairs}])
        build.figure(f"Link {name}", f"{estimate.value:.0%}")
    if "precision" in quality.estimates:
        build.finding(
            f"By {quality.labelled_pairs:,} labelled pairs, the share of correct links is "
            f"{quality.estimates['precision']}."
        )
    if labels:
        build.note(f"{len(labels):,} labelled pairs override the method's links.")


def _metric(model: str, metric: str, value: float) -> dict[str, object]:
    return {"stage": "link", "model": model, "metric": metric, "value": float(value)}


def _count(build: Build, query: str, *parameters: str) -> int:
    return int(build.db.execute(query, parameters).fetchall()[0][0])
