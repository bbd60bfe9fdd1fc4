"""Narrows a top list to a city, a distance or a category."""

import math
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from reviews_dag.errors import UserError
from reviews_dag.shared_tables import PRIMARY
from reviews_dag.train.areas import EARTH_RADIUS_KM
from reviews_dag.train.arrays import Flags
from reviews_dag.train.ratings import Index

DEFAULT_RADIUS_KM = 10.0

_CITIES = f"""
    SELECT item_id, unnest([city, city || ', ' || region]) AS label FROM items WHERE {PRIMARY}"""
_CATEGORIES = f"""
    SELECT item_id, value AS label FROM item_attributes
    WHERE {PRIMARY} AND attribute = 'category' AND origin <> 'imputed'"""
_WITHIN = f"""
    SELECT item_id FROM items WHERE {PRIMARY} AND 2 * {EARTH_RADIUS_KM} * asin(least(1, sqrt(
        sin(radians(latitude - $latitude) / 2) ** 2 + cos(radians(latitude))
        * cos(radians($latitude)) * sin(radians(longitude - $longitude) / 2) ** 2
    ))) <= $km AND latitude IS NOT NULL AND longitude IS NOT NULL"""


@dataclass(frozen=True)
class ItemFilter:
    """`near` is a latitude and a longitude. Names match whatever their case and accents."""

    city: str | None = None
    category: str | None = None
    near: tuple[float, float] | None = None
    within_km: float | None = None

    def __post_init__(self) -> None:
        if self.within_km is not None and self.near is None:
            raise UserError("A distance needs a point to measure from: give `near` too.")
        if self.within_km is not None and not 0 < self.within_km < math.inf:
            raise UserError(f"The distance must be above 0 km, not {self.within_km}.")
        if self.near and not (abs(self.near[0]) <= 90 and abs(self.near[1]) <= 180):
            raise UserError(f"{self.near} is not a latitude and a longitude, in that order.")

    @property
    def names_a_place(self) -> bool:
        return self.city is not None or self.near is not None

    def matches(self, db: DuckDBPyConnection, index: Index) -> Flags:
        found = []
        if self.city is not None:
            found.append(_labelled(db, _CITIES, "city", self.city))
        if self.category is not None:
            found.append(_labelled(db, _CATEGORIES, "category", self.category))
        if self.near is not None:
            found.append(_within(db, self.near, self.within_km or DEFAULT_RADIUS_KM))
        allowed = np.ones(index.shape[1], bool)
        for ids in found:
            allowed &= np.bincount(index.items(ids), minlength=len(allowed)) > 0
        return allowed


def plain(text: str) -> str:
    """SQL for a name without its case, accents, spaces and punctuation."""
    return f"regexp_replace(lower(strip_accents({text})), '[\\s\\pP]+', '', 'g')"


def _labelled(db: DuckDBPyConnection, labels: str, kind: str, wanted: str) -> list[str]:
    query = f"SELECT item_id FROM ({labels}) WHERE {plain('label')} = {plain('?')}"
    if rows := db.execute(query, [wanted]).fetchall():
        return [item_id for (item_id,) in rows]
    nearest = db.execute(
        f"""SELECT label FROM ({labels}) WHERE label IS NOT NULL GROUP BY label
            ORDER BY jaro_winkler_similarity(lower(label), lower(?)) DESC, label LIMIT 5""",
        [wanted],
    ).fetchall()
    if not nearest:
        raise UserError(f"No item of this market has a {kind}, so lists cannot be filtered by it.")
    names = "; ".join(label for (label,) in nearest)
    raise UserError(f"No item has the {kind} {wanted!r}. The nearest names are: {names}.")


def _within(db: DuckDBPyConnection, point: tuple[float, float], km: float) -> list[str]:
    if not db.sql(f"FROM items WHERE {PRIMARY} AND latitude IS NOT NULL LIMIT 1").fetchall():
        raise UserError("No item of this market has coordinates to measure a distance to.")
    rows = db.execute(_WITHIN, {"latitude": point[0], "longitude": point[1], "km": km}).fetchall()
    return [item_id for (item_id,) in rows]
