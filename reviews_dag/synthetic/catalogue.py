"""What the portals say about their items. The attributes hint at the planted qualities."""

import numpy as np
import pyarrow as pa

from reviews_dag.synthetic.columns import Indices, as_text, coined_words, join, pick, sometimes
from reviews_dag.synthetic.market import SyntheticMarket

_YES_NO = ("False", "True")

# An attribute, the aspect that it reflects, and its values from the worst quality to the best.
Hint = tuple[str, str, tuple[str, ...]]
YELP_HINTS: tuple[Hint, ...] = (
    ("RestaurantsPriceRange2", "price", ("4", "3", "2", "1")),
    ("NoiseLevel", "atmosphere", ("loud", "average", "quiet")),
    ("Alcohol", "cocktails", ("beer_and_wine", "full_bar")),
    ("RestaurantsReservations", "service", _YES_NO),
    ("OutdoorSeating", "decor", _YES_NO),
    ("GoodForKids", "staff", _YES_NO),
    ("RestaurantsTakeOut", "portions", _YES_NO),
    ("WiFi", "coffee", ("no", "free")),
)
TRIPADVISOR_HINTS: tuple[Hint, ...] = (
    ("Price_Range", "price", ("$$$$", "$$ - $$$", "$$ - $$$", "$")),
    ("Diet", "salad", ("Bar", "Gluten Free Options", "Vegetarian Friendly")),
)
LAPTOP_HINTS: tuple[Hint, ...] = (
    ("RAM", "speed", ("4 GB", "8 GB", "16 GB", "32 GB")),
    ("Hard Drive", "storage", ("500 GB HDD", "256 GB SSD", "1 TB SSD")),
    ("Screen Resolution", "screen", ("1366 x 768", "1920 x 1080", "2560 x 1600")),
    ("Average Battery Life", "battery", ("5 hours", "8 hours", "12 hours")),
    ("Graphics", "graphics", ("Integrated", "Dedicated")),
    ("Backlit Keyboard", "keyboard", ("No", "Yes")),
    ("price", "price", ("$1,499.00", "$1,099.00", "$799.99", "$549.99", "$379.00")),
)


def attributes(market: SyntheticMarket, hints: tuple[Hint, ...], items: Indices) -> pa.Table:
    """A column a hint and a row an item, with a fifth of the values missing."""
    names = [aspect.name for aspect in market.phrasebook.aspects]
    columns = {}
    for attribute, aspect, values in hints:
        random = market.random(attribute)
        quality = market.tastes.item_quality[items, names.index(aspect)]
        rank = np.argsort(np.argsort(quality + random.normal(0, 0.35, len(items))))
        graded = pa.array(values).take(rank * len(values) // len(items))
        columns[attribute] = sometimes(random, 0.2, None, graded)
    return pa.table(columns)


def laptops(market: SyntheticMarket) -> pa.Table:
    """The `name`, `brand` and `category` of each laptop."""
    random, rows = market.random("laptops"), market.items
    brand = pick(random, coined_words(random, 5 + rows // 200).to_pylist(), rows)
    series = pick(random, ("Air", "Book", "Edge", "Flex", "Nova", "Pro", "Slate", "Volt"), rows)
    model = join(pick(random, "ACGMSTXZ", rows), as_text(random.integers(100, 1000, rows)))
    inches = pick(random, ("13.3", "14", "15.6", "17.3"), rows)
    return pa.table(
        {
            "name": join(brand, " ", series, " ", model, " ", inches, '" Laptop'),
            "brand": brand,
            "category": pa.array(market.phrasebook.styles).take(market.tastes.item_style),
        }
    )
