"""Item attributes as flat pairs of name and value, with one pair for each of several values."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from reviews_dag.standardize.cleaning.text import clean_text
from reviews_dag.standardize.cleaning.values import BLANKS
from reviews_dag.standardize.fields import as_text, flatten
from reviews_dag.standardize.literals import unpacked

Pairs = tuple[tuple[str, str], ...]

_UNKNOWN = BLANKS | {"Not Available", "Not Specified", "(no genres listed)", "[]"}
_PYTHON_STRING = re.compile(r"u?'([^']*)'")
_LIST_SEPARATOR = re.compile("[,;|]")
_BAR_BETWEEN_VALUES = re.compile(r"(?<!\s)\|+(?!\s)")
_FLAGS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}
_LONGEST_CACHED = 400
_PROSE = {"description", "features"}


def clean_name(text: str | None) -> str | None:
    """An item's name on one line. It may be "None" or "NA", as shops and films are."""
    if not text:
        return None
    # These scans are several times as fast as the cleaning, which most texts do not need.
    is_plain = not ("<" in text or ";" in text or "[" in text or "\\" in text or "  " in text)
    line = text.strip() if is_plain and text.isprintable() else " ".join(clean_text(text).split())
    return unicodedata.normalize("NFC", line) or None


def clean_label(text: str | None) -> str | None:
    """An address or attribute value on one line, or None if it only says "unknown"."""
    label = text and clean_name(text)
    return None if label in _UNKNOWN else label


def split_list(value: Any) -> Any:
    """The members of a list that may be written as one text: "Pizza, Bars" or "Drama|War"."""
    value = unpacked(value)
    return _LIST_SEPARATOR.split(clean_text(value)) if isinstance(value, str) else value


def listed_pairs(entries: Any, separator: str = ": ") -> dict[str, str]:
    """What a list such as ["WiFi: free", "Smoking: no"] says."""
    entries = unpacked(entries)
    if not isinstance(entries, list):
        return {}
    return dict(str(entry).partition(separator)[::2] for entry in entries)


def attribute_pairs(category: Any, attributes: Mapping[str, Any]) -> list[tuple[str, str]]:
    is_short = type(category) is str and len(category) <= _LONGEST_CACHED
    pairs = list(_cached_categories(category) if is_short else _categories(category))
    for name, value in attributes.items():
        if (type(value) is str and len(value) <= _LONGEST_CACHED) or type(value) is bool:
            pairs += _cached_pairs(name, value)
        elif value is not None:
            pairs += _pairs(name, value)
    return list(dict.fromkeys(pairs))


def _categories(category: Any) -> Pairs:
    return _pairs("category", split_list(category))


def _pairs(name: str, value: Any) -> Pairs:
    pairs: list[tuple[str, str]] = []
    for attribute, scalar in flatten(name, value):
        text = scalar if type(scalar) is str else as_text(scalar) or ""
        clean = _cached_scalar if len(text) <= _LONGEST_CACHED else _scalar
        pairs += clean(attribute, text)
    return tuple(pairs)


def _scalar(name: str, text: str) -> Pairs:
    text = as_text(text) or ""
    if quoted := _PYTHON_STRING.fullmatch(text):
        text = quoted[1]
    attribute = _attribute_name(name)
    members = _BAR_BETWEEN_VALUES.split(text) if "|" in text and name not in _PROSE else [text]
    labels = filter(None, map(clean_label, members))
    return tuple([(attribute, _FLAGS.get(label, label)) for label in labels if attribute])


@lru_cache(maxsize=2**12)
def _attribute_name(name: str) -> str | None:
    return clean_label(as_text(name))


# The same few thousand values, literals included, recur over all items of a dump.
_cached_categories = lru_cache(maxsize=2**14)(_categories)
_cached_pairs = lru_cache(maxsize=2**16)(_pairs)
_cached_scalar = lru_cache(maxsize=2**16)(_scalar)
