"""The coarse level of each domain's vocabulary.

Restaurants, movies and laptops follow Hopf (2022). Hotels follow the aspects that TripAdvisor
asks guests to rate.
"""

from reviews_dag.domains import Domain

MISCELLANEOUS = "miscellaneous"

ASPECT_CATEGORIES: dict[Domain, tuple[str, ...]] = {
    "restaurants": ("ambience", "food quality", "food quantity", "price", "service", MISCELLANEOUS),
    "hotels": (
        "rooms",
        "cleanliness",
        "location",
        "service",
        "facilities",
        "food",
        "price",
        MISCELLANEOUS,
    ),
    "beauty": ("results", "scent", "texture", "packaging", "price", "service", MISCELLANEOUS),
    "movies": ("acting", "story", "cinematography", "price", "music", MISCELLANEOUS),
    "laptops": ("battery", "performance", "price", "screen/design", "support", MISCELLANEOUS),
    "products": (
        "quality",
        "performance",
        "usability",
        "design",
        "price",
        "service",
        MISCELLANEOUS,
    ),
}

CONTEXT_CATEGORIES: dict[Domain, tuple[str, ...]] = {
    "restaurants": ("location", "time", "social", "weather", MISCELLANEOUS),
    "hotels": ("purpose", "time", "social", "weather", MISCELLANEOUS),
    "beauty": ("intended use", "skin and hair type", "time", "social", "weather", MISCELLANEOUS),
    "movies": ("purchase type", "intended use", "social", "time", MISCELLANEOUS),
    "laptops": ("intended use", "operating system", "software", "connectivity", MISCELLANEOUS),
    "products": ("intended use", "social", "time", MISCELLANEOUS),
}
