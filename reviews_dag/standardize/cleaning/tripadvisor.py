"""What TripAdvisor's links and titles hold, for the several formats that carry them."""

import re
from functools import lru_cache

from reviews_dag.standardize.model import Item

_PLACE = re.compile(r"(?:([A-Za-z]+)_Review)?(?:-g\d+)?-d(\d+)(?:-r(\d+))?")
_NAME_AND_TOWN = re.compile(r"-Reviews-(?:or\d+-)?([^-]+)-([^-.]+)")
_CATEGORIES = {"hotel": "Hotels", "restaurant": "Restaurants", "attraction": "Attractions"}


def place_id(url: str | None) -> str | None:
    link = _PLACE.search(url or "")
    return link[2] if link else None


def review_id(url: str | None) -> str | None:
    link = _PLACE.search(url or "")
    return link[3] if link else None


def place_category(url: str | None) -> str | None:
    link = _PLACE.search(url or "")
    return category_of(link[1]) if link else None


def category_of(kind: str | None) -> str | None:
    return _CATEGORIES.get((kind or "").lower())


@lru_cache(maxsize=2**10)
def place_from_link(url: str | None) -> Item:
    """The little that a link tells: ".../Hotel_Review-g1-d2-Reviews-Sea_Inn-Dover_Kent.html"."""
    words = _NAME_AND_TOWN.search((url or "").replace("_", " "))
    return Item(
        place_id(url) or url,
        words[1] if words else None,
        category=place_category(url),
        attributes={"location": words and words[2]},
    )


def bare_title(title: str | None) -> str | None:
    """A title without the curly quotes that the site puts around every one."""
    return title[1:-1] if title and title[0] + title[-1] == "“”" else title
