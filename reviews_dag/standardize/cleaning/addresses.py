"""Splits the one-piece addresses of North American dumps."""

import re
from typing import NamedTuple

_TAIL = re.compile(
    r",\s*(?P<region>[A-Z]{2,3})"
    r"(?:\s+(?P<postal_code>\d{4,5}(?:-\d{4})?|[A-Z][A-Z\d]{1,3}(?: ?\d[A-Z][A-Z\d])?))?$"
)
# The city follows the last line break or comma, or is glued on: "9 Elm StNew York".
_CITY_START = re.compile(r"[\n,]\s*|(?<=[^\s'-])(?<!\bMc)(?<!\bDe)(?<!\bLa)(?=[A-Z][a-z])")


class Address(NamedTuple):
    street: str | None = None
    city: str | None = None
    region: str | None = None
    postal_code: str | None = None


def split_address(text: str | None) -> Address:
    """Text that does not end in "City, ST 12345" or "City, ST" is all street."""
    if text is None or (tail := _TAIL.search(text)) is None:
        return Address(text and text.replace("\n", ", "))
    rest = text[: tail.start()]
    starts = list(_CITY_START.finditer(rest))
    street, city = (rest[: starts[-1].start()], rest[starts[-1].end() :]) if starts else ("", rest)
    return Address(street.replace("\n", ", ") or None, city, tail["region"], tail["postal_code"])
