"""Two portals' lists of the same towns' restaurants, with the true links between them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.synthetic.columns import (
    Indices,
    as_text,
    coined_words,
    join,
    pick,
    portal_ids,
    sometimes,
)
from reviews_dag.synthetic.restaurant_phrases import RESTAURANTS

_PLACES_A_CITY = 4000
_STREETS_A_CITY = 120
_CITY_DEGREES = 0.12
_METRES_A_DEGREE = 111_000
_CHAIN_SHARE = 0.12
_NEIGHBOUR_SHARE = 0.06

_ADJECTIVES = (
    "Golden Little Blue Red Old Lucky Green Silver Happy Royal Wild Rusty Hidden Twin Copper Salty "
    "Crooked Velvet Sunny Humble Northern Painted Hungry Quiet Iron Amber Roaming Merry Grand Urban"
)
_NOUNS = (
    "Lantern Fig Anchor Spoon Garden Oak Harbor Table Fox Olive Pepper Moon Barrel Heron Bridge "
    "Orchard Kettle Lotus Sparrow Mill Lemon Pearl Hearth Willow Compass Ladle Juniper Otter Plum "
    "Porch Saffron Thistle Tide Walnut Basil Crane Ember Ginger Meadow Magpie"
)
_TRADES = {
    "Italian": ("Trattoria", "Pizzeria", "Osteria"),
    "Japanese": ("Sushi", "Izakaya", "Sushi Bar"),
    "Mexican": ("Taqueria", "Cantina", "Mexican Grill"),
    "Thai": ("Thai Kitchen", "Thai", "Noodle House"),
    "American": ("Diner", "Bar & Grill", "Tavern"),
    "French": ("Bistro", "Brasserie", "Café"),
    "Seafood": ("Oyster Bar", "Fish House", "Seafood"),
}
_ROADS = {"Street": "St", "Avenue": "Ave", "Road": "Rd", "Boulevard": "Blvd", "Drive": "Dr"}
_AREA_CODES = {
    "OH": 614, "PA": 215, "IL": 312, "MO": 314, "TN": 615, "CO": 303, "IN": 317, "KY": 502,
    "KS": 316, "IA": 515, "NE": 402, "OK": 405, "UT": 801, "AR": 501, "VA": 804, "NC": 704,
}  # fmt: skip


@dataclass(frozen=True)
class PlacePair:
    """Two tables shaped like `items`, plus a `category`, and their links (`left_id, right_id`).

    The places are numbered: row n of `left` is place n, and `right_places` gives the numbers of
    the rows of `right`. `styles` holds the cuisine of every place.
    """

    left: pa.Table
    right: pa.Table
    gold: pa.Table
    right_places: Indices
    styles: Indices


def place_pair(rows: int, shared: float = 0.6, seed: int = 0) -> PlacePair:
    """Two lists of `rows` places each, of which a share is in both, spelled differently.

    Hard cases are planted too: branches of chains, and neighbours under one roof.
    """
    random = np.random.default_rng([seed, 0])
    in_both = round(rows * shared)
    places, styles = _places(random, 2 * rows - in_both)
    right_places = random.permutation(
        np.concatenate([random.choice(rows, in_both, replace=False), np.arange(rows, len(places))])
    )
    left_ids = portal_ids("yelp", "item", np.arange(rows))
    right_ids = portal_ids("tripadvisor", "item", np.arange(rows))
    linked = right_places < rows
    return PlacePair(
        left=_listed(random, places.slice(0, rows), left_ids),
        right=_listed(random, _respelled(random, places.take(right_places)), right_ids),
        gold=pa.table(
            {"left_id": left_ids.take(right_places[linked]), "right_id": right_ids.filter(linked)}
        ),
        right_places=right_places,
        styles=styles,
    )


def _places(random: np.random.Generator, rows: int) -> tuple[pa.Table, Indices]:
    cities = rows // _PLACES_A_CITY + 1
    everyone = np.arange(rows)
    # A branch takes the name and cuisine of its chain's first place; a few chains are huge.
    chain = (max(3, rows // 40) ** random.random(rows)).astype(np.int64) - 1
    namesake = np.where(random.random(rows) < _CHAIN_SHARE, np.minimum(chain, rows - 1), everyone)
    styles = random.integers(len(RESTAURANTS.styles), size=rows)[namesake]
    building = np.where(
        random.random(rows) < _NEIGHBOUR_SHARE, random.integers(rows, size=rows), everyone
    )

    streets = cities * _STREETS_A_CITY
    street = random.integers(streets, size=rows)[building]
    along = random.beta(2, 2, rows)[building]
    across = random.beta(2, 2, streets)[street]
    north, east = np.where(street % 2 == 0, [along, across], [across, along])
    city = street // _STREETS_A_CITY
    region = city % len(_AREA_CODES)
    street_names = join(
        sometimes(
            random, 0.4, pick(random, _NOUNS.split(), streets), coined_words(random, streets)
        ),
        " ",
        pick(random, list(_ROADS), streets),
    )
    district = (north * 4).astype(np.int64) * 4 + (east * 4).astype(np.int64)
    # Small markets stay in the 555 exchange, which reaches nobody.
    line = 5_550_000 + random.choice(max(rows, 10_000), rows, replace=False) % 4_450_000
    area_code = np.array(list(_AREA_CODES.values()))[region]
    places = pa.table(
        {
            "name": _names(random, styles).take(namesake),
            "address": join(
                as_text((along * 2400).astype(int) + 1), " ", street_names.take(street)
            ),
            "city": join(coined_words(random, cities), " Falls").take(city),
            "region": pa.array(list(_AREA_CODES)).take(region),
            "postal_code": as_text(10_000 + (33_000 + city * 16 + district) % 89_000),
            "phone": join("+1", as_text(area_code), as_text(line)),
            "latitude": random.uniform(35, 42, cities)[city] + north * _CITY_DEGREES,
            "longitude": random.uniform(-110, -78, cities)[city] + east * _CITY_DEGREES,
            "category": pa.array(RESTAURANTS.styles).take(styles),
        }
    )
    return places, styles


def _names(random: np.random.Generator, styles: Indices) -> pa.Array:
    rows = len(styles)
    trades = pa.array([trade for style in RESTAURANTS.styles for trade in _TRADES[style]])
    trade = trades.take(styles * 3 + random.integers(3, size=rows))
    founder = coined_words(random, rows)
    adjective, noun = pick(random, _ADJECTIVES.split(), rows), pick(random, _NOUNS.split(), rows)
    return pc.choose(
        random.choice(6, size=rows, p=[0.25, 0.2, 0.22, 0.08, 0.15, 0.1]),
        join(founder, "'s ", trade),
        join(founder, " ", trade),
        join(adjective, " ", noun, " ", trade),
        join("The ", adjective, " ", noun),
        join(founder, " ", noun),
        join(noun, " & ", founder),
    )


def _respelled(random: np.random.Generator, places: pa.Table) -> pa.Table:
    """The places as another portal's editors would have typed them."""
    rows = len(places)
    name, address, postal_code, phone = (
        places[column].combine_chunks() for column in ("name", "address", "postal_code", "phone")
    )
    for share, pattern, replacement in (
        (0.5, r"^The ", ""),
        (0.5, r" & ", " and "),
        (0.3, r"'", ""),
        (0.5, r"é", "e"),
        (0.15, r"^(\S+ \S+) [^&]+$", r"\1"),
        (0.12, r"(\pL)$", r"\1 Restaurant"),
        (0.04, r"^(.{3})\pL", r"\1"),
        (0.04, r"(\pL)(\pL)(\pL{2})$", r"\2\1\3"),
    ):
        name = sometimes(
            random, share, pc.replace_substring_regex(name, pattern, replacement), name
        )
    name = sometimes(random, 0.03, pc.utf8_upper(name), name)
    short = address
    for road, abbreviation in _ROADS.items():
        short = pc.replace_substring(short, f" {road}", f" {abbreviation}")
    address = sometimes(random, 0.75, short, address)
    suite = join(address, " Ste ", as_text(random.integers(1, 300, rows)))
    plus_four = join(postal_code, "-", as_text(random.integers(10_000, size=rows), 4))
    other_line = join(pc.utf8_slice_codeunits(phone, 0, 8), as_text(np.arange(rows) % 10_000, 4))
    phone = sometimes(random, 0.07, other_line, phone)
    changes = {
        "name": name,
        "address": sometimes(random, 0.1, suite, address),
        "postal_code": sometimes(random, 0.6, plus_four, postal_code),
        "phone": pc.replace_substring_regex(phone, r"^\+1(\d{3})(\d{3})", r"+1 \1-\2-"),
    }
    return pa.table({name: changes.get(name, places[name]) for name in places.column_names})


def _listed(random: np.random.Generator, places: pa.Table, ids: pa.Array) -> pa.Table:
    """The places with a portal's ids, its gaps, and its pins, which are now and then far off."""
    columns = {"item_id": ids} | {name: places[name] for name in places.column_names}
    for name, share in (("address", 0.03), ("postal_code", 0.04), ("phone", 0.15)):
        columns[name] = sometimes(random, share, None, columns[name])
    error_degrees = random.lognormal(np.log(12), 1.1, len(places)) / _METRES_A_DEGREE
    for name in ("latitude", "longitude"):
        columns[name] = np.round(places[name].to_numpy() + random.normal(0, error_degrees), 6)
    return pa.table(columns)
