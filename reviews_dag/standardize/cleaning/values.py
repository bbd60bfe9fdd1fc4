"""Single values: blanks, flags, coordinates and postal codes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# "#NAME?" is what Excel leaves of an id that starts with a minus sign.
BLANKS = frozenset({"", "None", "null", "NULL", "nan", "NaN", "N/A", "n/a", "NA", "\\N", "#NAME?"})
_FLAGS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")


def as_flag(text: str | None) -> bool | None:
    return _FLAGS.get((text or "").lower())


def clean_id(text: str | None) -> str | None:
    return None if text is None or text.strip() in BLANKS else text.strip()


def clean_ids(texts: pa.Array) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(trimmed, pa.array(BLANKS)), None, trimmed)


def clean_code(text: str | None) -> str | None:
    """A postal code or phone number, without the ".0" of one that was once stored as a number."""
    return match[1] if text and (match := _WHOLE_FLOAT.fullmatch(text)) else text


def clean_position(latitude: str | None, longitude: str | None) -> tuple[float | None, ...]:
    """Both coordinates or neither. Dumps write 0, 0 for an unknown place."""
    try:
        north, east = (
            float((text or "").replace(",", ".").replace("−", "-"))
            for text in (latitude, longitude)
        )
    except ValueError:
        return None, None
    is_on_earth = abs(north) <= 90 and abs(east) <= 180 and (north, east) != (0, 0)
    return (north, east) if is_on_earth else (None, None)
