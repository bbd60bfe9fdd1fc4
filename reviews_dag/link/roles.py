"""Tell what each column of an item table holds, from its header and its values."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviews_dag.link.spelling import as_numbers


class Role(StrEnum):
    """What a column holds, which decides how it is compared."""

    NAME = "name"
    ADDRESS = "address"
    HOUSE_NUMBER = "house_number"
    POSTAL_CODE = "postal_code"
    TOWN = "town"
    PHONE = "phone"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    YEAR = "year"
    CODE = "code"
    NUMBER = "number"
    TEXT = "text"
    IGNORED = "ignored"


_ITEM = "(?:item|business|product|restaurant|hotel|movie|film|place|poi|venue|store|song|book)"
_ID_HEADERS = ["id", "itemid", f"(?:{_ITEM}|record|unique|left|right)id|asin|uid|key"]
# Roles that one column at most can have, each with its headers, the surest first.
_SINGLE_ROLES = {
    Role.NAME: ["name", "title", f"(?:{_ITEM}|company|display|primary)(?:name|title)", _ITEM],
    Role.ADDRESS: [
        "address|addr",
        "(?:street|full|formatted|display|location)addr(?:ess)?1?|addr(?:ess)?(?:line)?1",
        "(?:addr)?street(?:name)?|strasse|adresse",
    ],
    Role.HOUSE_NUMBER: ["(?:addr)?(?:house|street)(?:number|no|nr)"],
    Role.POSTAL_CODE: ["(?:addr|location)?(?:zip|postal|post)(?:code)?|plz"],
    Role.TOWN: ["(?:addr|address|location)?(?:city|town|locality)"],
    Role.PHONE: ["phone", "(?:display|contact)?(?:tele)?phone(?:number|no)?|tel|contactnumber"],
    Role.LATITUDE: ["lat|latitude", ".*latitude|(?:geo|gps|location)lat"],
    Role.LONGITUDE: ["lon|lng|long|longitude", ".*longitude|(?:geo|gps|location)(?:lon|lng)"],
    Role.YEAR: ["year", "(?:release|publication|production|start)d?(?:year|date)?|yearreleased"],
}
_ROW_LABEL_HEADER = r"(?i:(?:^|[\W_])(?:id|key|index|row)$|^id[\W_]|^unnamed|^$)|[a-z]I[dD]$"
_CODE_HEADER = "model(?:no|number|nr)?|mpn|part(?:no|number)|upc|ean|gtin|isbn\\d*|(?:imdb|tmdb)id"
_VALUE_PATTERNS = {
    Role.PHONE: r"^(?:\+\d[\d ()./-]{8,18}|(?:1[ -])?\(?\d{3}\)?[ ./-]+\d{3}[ .-]+\d{4})$",
    Role.ADDRESS: r"(?i)^\d+\w? .*\b(?:st|street|ave?|avenue|rd|road|blvd|dr|drive|way|ln|hwy)\b",
    Role.YEAR: r"^(?:(?:19|20)\d\d(?:-\d\d-\d\d.*|\.0)?|\d\d?[./]\d\d?[./](?:19|20)\d\d)$",
}
_QUANTITY = r"(?i)^\D{0,4}\d[\d.,]*\s*(?:[a-z€£%]{1,8}\.?(?:\s*\d+\s*m[a-z]*\.?)?)?$"
_PLAIN_NUMBER_OR_UNIT = r"^\PL*$|\d\s+\pL|^\pL{3}\s|\d(?:min|h|kg|g|cm|mm|lbs?|oz)\b"
_SAMPLE_SIZE = 2000


def header_key(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def id_column(table: pa.Table) -> str | None:
    """The header of the column that identifies the rows."""
    keys = (
        header
        for header in table.column_names
        if re.search(_ROW_LABEL_HEADER, header)
        and not re.fullmatch(_CODE_HEADER, header_key(header))
        and is_key(table[header])
    )
    return _first_named(table.column_names, _ID_HEADERS) or next(keys, None)


def is_key(values: pa.ChunkedArray) -> bool:
    """Whether there are values, and every row has its own."""
    return bool(0 < len(values) == pc.count_distinct(values).as_py())


def infer_roles(columns: Mapping[str, pa.Array]) -> dict[str, Role]:
    """Give every text column a role. Headers decide first, then the values."""
    samples = {header: sample_values(columns[header]) for header in sorted(columns)}
    roles = {header: Role.IGNORED for header, sample in samples.items() if len(sample) == 0}
    for role, patterns in _SINGLE_ROLES.items():
        if named := _first_named([header for header in samples if header not in roles], patterns):
            roles[named] = role
    for header in samples:
        if header not in roles:
            roles[header] = _role_of_values(header, columns[header], taken=set(roles.values()))
    has_name = _first_named(list(samples), _SINGLE_ROLES[Role.NAME])  # even if it is empty
    if not has_name and (name := _likeliest_name(samples, roles)):
        roles[name] = Role.NAME
    return roles


def sample_values(values: pa.Array) -> pa.Array:
    """A bounded sample of the filled cells, spread over the column."""
    values = values.drop_null()
    return values.take(np.arange(0, len(values), max(1, len(values) // _SAMPLE_SIZE)))


def _first_named(headers: Sequence[str], patterns: Sequence[str]) -> str | None:
    named = (h for pattern in patterns for h in headers if re.fullmatch(pattern, header_key(h)))
    return next(named, None)


def _share(sample: pa.Array, pattern: str) -> float:
    return float(pc.mean(pc.match_substring_regex(sample, pattern)).as_py())


def _role_of_values(header: str, values: pa.Array, taken: set[Role]) -> Role:
    sample = sample_values(values)
    if re.fullmatch(_CODE_HEADER, header_key(header)):
        return Role.CODE
    if _is_row_label(header, values):
        return Role.IGNORED
    for role, pattern in _VALUE_PATTERNS.items():
        if role not in taken and _share(sample, pattern) > 0.6:
            return role
    if min(_share(sample, _QUANTITY), _share(sample, _PLAIN_NUMBER_OR_UNIT)) < 0.9:
        return Role.TEXT
    is_long_digits = _share(sample, r"^\d{8,}$") > 0.9
    return Role.CODE if is_long_digits else Role.NUMBER


def _is_row_label(header: str, values: pa.Array) -> bool:
    """Further ids and row numbers say how a file was made, not what the item is."""
    if re.search(_ROW_LABEL_HEADER, header):
        return True
    if len(values) < 20 or _share(sample_values(values), r"^\d+$") < 1:
        return False
    return bool(np.all(np.diff(np.sort(as_numbers(values))) == 1))


def _likeliest_name(samples: Mapping[str, pa.Array], roles: Mapping[str, Role]) -> str | None:
    """The text column that most often holds a value of its own, of a name's length."""
    shares = {
        header: len(sample.unique()) / len(sample) * _share(sample, r"^(?:.{0,60}\pL.{0,60})$")
        for header, sample in samples.items()
        if roles[header] is Role.TEXT
    }
    return max(
        (header for header, share in shares.items() if share > 0.5),
        key=lambda h: (header_key(h).endswith(("name", "title")), shares[h] * len(samples[h])),
        default=None,
    )
