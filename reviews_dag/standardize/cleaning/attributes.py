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
    return (
        (unicodedata.normalize("NFC", " ".join(clean_text(text).split())) or None) if text else None
    )


def clean_label(text: str | None) -> str | None:
    """An address or attribute value on one line, or None if it only says "unknown"."""
    label = clean_name(text)
    return None if label in _UNKNOWN else label


def split_list(value: Any) -> Any:
    """The members of a list that may be written as one text: "Pizza, Bars" or "Drama|War"."""
    value = unpacked(value)
    return _LIST_SEPARATOR.split(clean_text(value)) if isinstance(value, str) else value


def attribute_pairs(category: Any, attributes: Mapping[str, Any]) -> list[tuple[str, str]]:
    pairs = list(_pairs("category", split_list(category)))
    for name, value in attributes.items():
        if type(value) is bool or (type(value) is str and len(value) <= _LONGEST_CACHED):
            pairs += _cached_pairs(name, value)
        elif value is not None:
            pairs += _pairs(name, value)
    return list(dict.fromkeys(pairs))


def _pairs(name: str, value: Any) -> Pairs:
    pairs: list[tuple[str, str]] = []
    for attribute, scalar in flatten(name, value):
        text = as_text(scalar) or ""
        clean = _cached_scalar if len(text) <= _LONGEST_CACHED else _scalar
        pairs += clean(attribute, text)
    return tuple(pairs)


def _scalar(name: str, text: str) -> Pairs:
    if quoted := _PYTHON_STRING.fullmatch(text):
        text = quoted[1]
    attribute = clean_label(as_text(name))
    members = [text] if name in _PROSE else _BAR_BETWEEN_VALUES.split(text)
    labels = filter(None, map(clean_label, members))
    return tuple((attribute, _FLAGS.get(label, label)) for label in labels if attribute)


# The same few thousand values, literals included, recur over all items of a dump.
_cached_pairs = lru_cache(maxsize=2**16)(_pairs)
_cached_scalar = lru_cache(maxsize=2**16)(_scalar)
