"""The sets of item attributes that the study compares, for the primary portal's rated items."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd

from reviews_dag.integrate.extension import extend_attributes

BASE = "base"
EXTENDED = "extended and imputed"
ADDITIONAL = "all additional attributes"
RULE_LINKS = "by rule links"
ENSEMBLE_LINKS = "by ensemble links"
SPARSE_HALF = "sparse half"
DENSE_HALF = "dense half"
ALL_ATTRIBUTES = "all attributes"
THINNED = "10% removed"

MIN_COMPLETED_ITEMS = 20
_REMOVED_SHARE = 0.1
_COLUMNS = ["item_id", "attribute", "value"]


@dataclass(frozen=True)
class AttributeSets:
    """Tables of item_id, attribute and value."""

    by_name: dict[str, pd.DataFrame]
    linked: pd.DataFrame
    imputed: pd.DataFrame

    @property
    def not_imputed(self) -> str:
        """The name of the set that imputation started from."""
        return ADDITIONAL if len(self.linked) else BASE

    def only(self, attribute: str) -> pd.DataFrame:
        """The base with what links add of one attribute."""
        return _union(self.by_name[BASE], self.linked[self.linked["attribute"] == attribute])


def items_per_attribute(rows: pd.DataFrame) -> pd.Series:
    """How many items have each attribute, the fullest first."""
    return (
        rows.groupby("attribute")["item_id"].nunique().sort_values(ascending=False, kind="stable")
    )


def read_attribute_sets(
    db: duckdb.DuckDBPyConnection, portal: str, items: pd.Series, seed: int
) -> AttributeSets:
    """From `item_attributes` and, if links added any, the other kinds of links."""

    def of_rated(rows: duckdb.DuckDBPyRelation) -> pd.DataFrame:
        frame = rows.filter(duckdb.ColumnExpression("portal") == duckdb.ConstantExpression(portal))
        found = frame.select(*_COLUMNS).df()
        return _union(found[found["item_id"].isin(items)])

    def origin(name: str) -> duckdb.DuckDBPyRelation:
        return db.table("item_attributes").filter(f"origin = '{name}'")

    base, linked, imputed = (of_rated(origin(name)) for name in ("source", "linked", "imputed"))
    # A change to a handful of items is no experiment, so it counts as part of the base.
    if linked["item_id"].nunique() < MIN_COMPLETED_ITEMS:
        base, linked = _union(base, linked), linked[:0]
    if imputed["item_id"].nunique() < MIN_COMPLETED_ITEMS:
        base, imputed = _union(base, imputed), imputed[:0]
    sets = {BASE: base, EXTENDED: _union(base, linked, imputed)}
    if len(linked):
        sets[ADDITIONAL] = _union(base, linked)
        source = origin("source").to_arrow_table()
        matches = db.table("attribute_matches").to_arrow_table()
        link_tables = {RULE_LINKS: "rule_links", ENSEMBLE_LINKS: "ensemble_links"}
        if not any(len(db.table(table)) for table in link_tables.values()):
            link_tables = {}  # `link.baselines` is off, so there is nothing to compare
        for name, table in {**link_tables, ALL_ATTRIBUTES: "links"}.items():
            links = db.table(table).to_arrow_table()
            added = extend_attributes(source, links, matches, copy_matching=name == ALL_ATTRIBUTES)
            sets[name] = _union(base, of_rated(db.from_arrow(added)))
        by_fullness = items_per_attribute(linked).index
        if len(by_fullness) > 1:
            dense = linked["attribute"].isin(by_fullness[: (len(by_fullness) + 1) // 2])
            sets[SPARSE_HALF] = _union(base, linked[~dense])
            sets[DENSE_HALF] = _union(base, linked[dense])
    sets[THINNED] = _thinned(_union(base, linked), seed)
    return AttributeSets(sets, linked, imputed)


def _thinned(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A gap takes all of an item's values for one attribute."""
    cell = rows.groupby(["item_id", "attribute"]).ngroup().to_numpy()
    return rows[np.random.default_rng(seed).random(len(rows))[cell] >= _REMOVED_SHARE]


def _union(*parts: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(parts).drop_duplicates().sort_values(_COLUMNS, ignore_index=True)
