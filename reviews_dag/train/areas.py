"""Areas: places close enough together for one person to choose among them."""

import numpy as np
from duckdb import DuckDBPyConnection

from reviews_dag.shared_tables import PRIMARY
from reviews_dag.train.arrays import Floats, Integers

EARTH_RADIUS_KM = 6371.0
_AREA_RADIUS_KM = 50.0


def read_areas(db: DuckDBPyConnection) -> Integers:
    """The area of each item of the primary portal, in order of id; -1 for an item with no place.

    An item without coordinates joins the commonest area of its city, or the city is its area.
    """
    places = db.sql(f"""
        SELECT coalesce(round(latitude, 1), 'nan')::DOUBLE AS latitude,
               coalesce(round(longitude, 1), 'nan')::DOUBLE AS longitude,
               if(city IS NULL, 0, dense_rank() OVER (ORDER BY lower(city), lower(region))) AS city
        FROM items WHERE {PRIMARY} ORDER BY item_id
    """).fetchnumpy()
    points = np.column_stack([places["latitude"], places["longitude"]])
    cities = np.asarray(places["city"], np.int64)
    located = np.isfinite(points).all(axis=1)
    areas = np.full(len(points), -1, np.int64)
    areas[located] = _gather(points[located])

    area_of_city = areas.max(initial=-1) + np.arange(cities.max(initial=0) + 1)
    pairs, counts = np.unique(np.column_stack([cities, areas])[located], axis=0, return_counts=True)
    for city, area in pairs[np.argsort(counts, kind="stable")]:
        area_of_city[city] = area
    by_city = ~located & (cities > 0)
    areas[by_city] = area_of_city[cities[by_city]]
    placed = areas >= 0
    areas[placed] = np.unique(areas[placed], return_inverse=True)[1]
    return areas.astype(np.int32)


def _gather(points: Floats) -> Integers:
    """The busiest spot claims everything near it, then the busiest spot left, and so on."""
    from scipy.spatial import KDTree

    spots, spot_of, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    latitude, longitude = np.radians(spots).T
    in_space = EARTH_RADIUS_KM * np.column_stack(
        [
            np.cos(latitude) * np.cos(longitude),
            np.cos(latitude) * np.sin(longitude),
            np.sin(latitude),
        ]
    )
    tree = KDTree(in_space)
    centres = np.full(len(spots), -1)
    for spot in np.argsort(-counts, kind="stable"):
        if centres[spot] < 0:
            near = np.array(tree.query_ball_point(in_space[spot], _AREA_RADIUS_KM))
            centres[near[centres[near] < 0]] = spot
    return centres[spot_of]
