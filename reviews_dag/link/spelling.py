"""Bring names, streets, phones and postal codes to one spelling."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def _spellings(pairs: str) -> dict[str, str]:
    """Read "word=spelling" pairs. An empty spelling drops the word."""
    return dict(pair.split("=") for pair in pairs.split())


_COMMON_SPELLINGS = _spellings("""
    first=1st second=2nd third=3rd fourth=4th fifth=5th sixth=6th seventh=7th eighth=8th ninth=9th
    tenth=10th eleventh=11th twelfth=12th saint=st street=st avenue=av ave=av road=rd mount=mt
""")
_STREET_SPELLINGS = _COMMON_SPELLINGS | _spellings("""
    boulevard=blvd blv=blvd drive=dr lane=ln place=pl court=ct square=sq highway=hwy parkway=pkwy
    terrace=ter circle=cir route=rt rte=rt suite=ste fort=ft strasse=str north=n south=s east=e
    west=w northeast=ne northwest=nw southeast=se southwest=sw
""")
_NAME_SPELLINGS = _COMMON_SPELLINGS | _spellings("""
    one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12
    ii=2 iii=3 iv=4 vi=6 vii=7 viii=8 ix=9 centre=center theatre=theater company=co brothers=bros
    the= and= inc= incorporated= llc= ltd=
""")

_YEAR = r"(?:1[89]|20)\d\d"
_YEAR_SUFFIX = rf"\s*[(\[](?P<year>{_YEAR})(?:[-–]\d*)?[)\]]\s*$"
_TRAILING_ARTICLE = r"(?i)^([^(]+), (the|an?|l[aeo]s?|l'|el|il|der|die|das)\s*(\(|$)"
_PHONE_DIGITS = 7


def replace(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Replace every match of an RE2 pattern."""
    return pc.replace_substring_regex(texts, pattern, replacement)


def extract(texts: pa.Array, pattern: str) -> pa.Array:
    """The pattern's one named group, or null where it does not match."""
    return pc.struct_field(pc.extract_regex(texts, pattern), 0)


def plain_words(texts: pa.Array, spellings: Mapping[str, str] | None = None) -> pa.Array:
    """Lower-case words without accents or punctuation, one space apart; empty where missing."""
    texts = pc.utf8_lower(texts.fill_null(""))
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = replace(pc.utf8_normalize(texts, "NFKD"), r"[\pM’\x{FFFD}]", "")
        texts = pc.replace_substring(texts, "ß", "ss")
        # Scripts without spaces have no word boundaries, so each character counts as a word.
        texts = replace(texts, r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])", r" \1 ")
    texts = replace(pc.replace_substring(texts, "'", ""), r"\.0+\b|[^\pL\pN ]+", " ")
    lists = pc.ascii_split_whitespace(texts)
    words = lists.flatten()
    if spellings:
        found = pc.index_in(words, pa.array(list(spellings)))
        words = pc.coalesce(pa.array(list(spellings.values())).take(found), words)
    kept = pc.not_equal(words, "").to_numpy(zero_copy_only=False)
    offsets = np.concatenate([[0], np.cumsum(kept)])[lists.offsets.to_numpy()]
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words.filter(kept)), " ")


def plain_names(names: pa.Array) -> pa.Array:
    """Names as plain words: "Hunting Party, The (2007)" gives "hunting party"."""
    titles = replace(replace(names, f"(.){_YEAR_SUFFIX}", r"\1"), _TRAILING_ARTICLE, r"\2 \1 \3")
    return plain_words(titles, _NAME_SPELLINGS)


def plain_streets(addresses: pa.Array) -> pa.Array:
    """Addresses as plain words: "910 Seventh Avenue" gives "910 7th av"."""
    return plain_words(addresses, _STREET_SPELLINGS)


def house_numbers(streets: pa.Array) -> pa.Array:
    """The first number of a plain address that is not an ordinal, or an empty text."""
    return extract(streets, r"(?:^| )(?P<house>\d+)[a-z]?(?: |$)").fill_null("")


def phone_keys(phones: pa.Array) -> pa.Array:
    """The last digits of each number in a cell, which no country or area prefix changes."""
    phones = replace(phones.fill_null(""), r"(?i)\.0$|(?:ext\.?|x|#)\s*\d{1,5}\b", "")
    phones = replace(replace(phones, r"[;,|]|(\d{7})\s*/| or ", r"\1;"), r"[^\d;]+", "")
    lists = pc.split_pattern(phones, ";")
    keys = pc.utf8_slice_codeunits(lists.flatten(), -_PHONE_DIGITS)
    usable = pc.and_(pc.equal(pc.binary_length(keys), _PHONE_DIGITS), pc.not_equal(keys, "0" * 7))
    joined = pc.binary_join(
        pa.ListArray.from_arrays(lists.offsets, pc.if_else(usable, keys, "")), " "
    )
    return pc.ascii_trim_whitespace(joined)


def postal_keys(codes: pa.Array) -> pa.Array:
    """Postal codes without ZIP+4 suffix, spaces, or the leading zeros that spreadsheets drop."""
    codes = replace(pc.utf8_trim_whitespace(codes.fill_null("")), r"^(\d{5})-\d{4}$|\.0$", r"\1")
    return pc.ascii_ltrim(replace(pc.utf8_lower(codes), r"[^a-z0-9]+", ""), "0")


def zip_codes(addresses: pa.Array) -> pa.Array:
    """The ZIP code after the state at the end of a US address."""
    return extract(addresses, r"\b[A-Z]{2},? (?P<zip>\d{5})(?:-\d{4})?$")


def as_numbers(texts: pa.Array) -> NDArray[np.float64]:
    """Plain decimal numbers, with a point or a comma; NaN for anything else."""
    digits = extract(texts, r"^\s*\+?(?P<number>-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)\s*$")
    numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    return np.array(numbers.to_numpy(zero_copy_only=False), dtype=np.float64)


def as_quantities(texts: pa.Array) -> NDArray[np.float64]:
    """Amounts with a currency or unit; "1 hr. 13 min." gives 73 minutes."""
    texts = replace(texts, r"(\d),(\d{3})\b", r"\1\2")
    hours = as_numbers(extract(texts, r"(?i)^\s*(?P<hours>\d+)\s*h(?:ours?|rs?)?(?:\b|\d)"))
    minutes = as_numbers(extract(texts, r"(?i)(?P<minutes>\d+)\s*m(?:in|\b)"))
    first = as_numbers(extract(texts, r"(?P<number>-?\d+(?:[.,]\d+)?)"))
    return np.where(np.isnan(hours), first, hours * 60 + np.nan_to_num(minutes))


def years_of_dates(dates: pa.Array) -> NDArray[np.float64]:
    """The year in a date of any spelling."""
    return as_numbers(extract(dates, rf"(?:^|\D)(?P<year>{_YEAR})(?:\d{{4}})?(?:\D|$)"))


def years_of_titles(titles: pa.Array) -> NDArray[np.float64]:
    """The year in brackets at the end of a title."""
    return as_numbers(extract(titles, _YEAR_SUFFIX))
