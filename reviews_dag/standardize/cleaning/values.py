"""Single values: blanks, flags, coordinates and postal codes."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

# "#NAME?" is what Excel leaves of an id that starts with a minus sign.
BLANKS = frozenset({"", "None", "null", "NULL", "nan", "NaN", "N/A", "n/a", "NA", "\\N", "#NAME?"})
_BLANK_ARRAY = pa.array(sorted(BLANKS))
_FLAGS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
_WHOLE_FLOAT = re.compile(r"^([0-9]+)\.0$")


def as_flag(text: str | None) -> bool | None:
    return _FLAGS.get((text or "").lower())


def clean_id(text: str | None) -> str | None:
    return None if text is None or (text := text.strip()) in BLANKS else clean_code(text)


def clean_ids(texts: pa.Array) -> pa.Array:
    """`clean_id` of a column."""
    if texts.null_count == len(texts):
        return texts
    trimmed = pc.utf8_trim_whitespace(texts)
    if pc.ends_with(trimmed, ".0").true_count:
        trimmed = pc.replace_substring_regex(trimmed, _WHOLE_FLOAT.pattern, r"\1")
    return null_where(pc.is_in(trimmed, _BLANK_ARRAY), trimmed)


def null_where(condition: pa.Array, values: pa.Array) -> pa.Array:
    return pc.if_else(condition, None, values) if condition.true_count else values


def clean_code(text: str | None) -> str | None:
    """An id, postal code or phone without the ".0" that pandas gives to a column with gaps."""
    return text[:-2] if text and text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text) else text


def clean_position(latitude: str | None, longitude: str | None) -> tuple[float, float] | None:
    """None where either is blank, or both are 0 as dumps write for an unknown place.

    Raises ValueError for what is no position on Earth.
    """
    if not (latitude and longitude) or {latitude.strip(), longitude.strip()} & BLANKS:
        return None
    north, east = _degrees(latitude), _degrees(longitude)
    if not (abs(north) <= 90 and abs(east) <= 180):
        raise ValueError("off the globe")
    return (north, east) if north or east else None


def _degrees(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        text = unicodedata.normalize("NFKC", text).strip().replace(",", ".").replace("−", "-")
        is_negative = text.endswith(("S", "W", "-", ")"))
        return float(text.strip("()").rstrip("NSEW°- ")) * (-1 if is_negative else 1)
