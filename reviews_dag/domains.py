"""The kinds of market; a market's domain picks its aspect vocabulary."""

from typing import Literal, get_args

Domain = Literal["restaurants", "hotels", "beauty", "movies", "laptops", "products"]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
