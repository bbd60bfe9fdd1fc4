"""Ratings as stars out of 5."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.standardize.cleaning.values import BLANKS
from reviews_dag.standardize.fields import as_text

MISSING = "rating missing"
OFF_SCALE = "rating off its scale"
UNREADABLE = "rating is not a number"
LOWEST_STARS, HIGHEST_STARS = 0.5, 5.0

_RATING = re.compile(
    r"(?:rated\s+)?([-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?)"
    r"\s*(?:(?:/|of|out of)\s*(\d+)(?:\.0)?)?"
    r"\s*(?:stars?|bubbles?|points?|[★*])?",
    re.IGNORECASE,
)
_STAR_SIGNS = re.compile("([★⭐]+)☆*")
_ASPECT_NAMES = {"check_in_front_desk": "check_in", "room": "rooms", "sleep": "sleep_quality"}


class Scale(NamedTuple):
    """The ratings that a file may hold, and those that stand for none."""

    lowest: float
    highest: float
    no_rating: tuple[float, ...] = ()


@lru_cache(maxsize=2**12)
def stars(text: str | None, scale: Scale) -> float | str:
    """The stars that a rating gives, or the reason why it gives none."""
    if text is None or (text := unicodedata.normalize("NFKC", text).strip()) in BLANKS:
        return MISSING
    if signs := _STAR_SIGNS.fullmatch(text.replace("\ufe0f", "")):
        text = str(len(signs[1]))
    if len(text) > 40 or (spelled := _RATING.fullmatch(text)) is None:
        return UNREADABLE
    rating = float(spelled[1].replace(",", "."))
    if rating in scale.no_rating:
        return MISSING
    if (
        not scale.lowest <= rating <= scale.highest
        or float(spelled[2] or scale.highest) != scale.highest
    ):
        return OFF_SCALE
    return max(LOWEST_STARS, round(rating * HIGHEST_STARS / scale.highest, 6))


def clean_ratings(texts: pa.Array, scale: Scale) -> tuple[pa.Array, pa.Array]:
    """The stars of each row, and for the rows that have none the reason."""
    distinct = pc.dictionary_encode(texts, null_encoding="encode")
    results = [stars(text, scale) for text in distinct.dictionary.to_pylist()]
    values = pa.array([None if isinstance(r, str) else r for r in results], pa.float64())
    reasons = pa.array([r if isinstance(r, str) else None for r in results], pa.string())
    return values.take(distinct.indices), reasons.take(distinct.indices)


def clean_aspect_ratings(ratings: Mapping[str, Any], scale: Scale) -> list[tuple[str, float]]:
    pairs = [
        _aspect_rating(name, rating, scale)
        for name, rating in ratings.items()
        if type(rating) in (str, int, float)
    ]
    return list(dict(filter(None, pairs)).items())


@lru_cache(maxsize=2**12)
def _aspect_rating(name: str, rating: str | float, scale: Scale) -> tuple[str, float] | None:
    aspect, value = _aspect_name(name), stars(as_text(rating), scale)
    return None if aspect in ("", "overall") or isinstance(value, str) else (aspect, value)


def _aspect_name(name: str) -> str:
    """One name for "Business service (e.g., internet access)" and "business_service"."""
    words = re.findall(r"[^\W_]+", name.partition("(")[0].lower())
    aspect = "_".join(words).removeprefix("rate_")
    return _ASPECT_NAMES.get(aspect, aspect)
