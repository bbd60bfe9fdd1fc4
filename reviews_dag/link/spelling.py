"""Bring names, streets, phones and postal codes to one spelling."""

import html
from collections.abc import Callable, Mapping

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
_YEAR_SUFFIX = rf"\((?P<year>{_YEAR})(?:[-–]\d*)?\)$"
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
    # Words repeat, so each distinct one is cleaned only once.
    lists = pc.ascii_split_whitespace(texts.fill_null(""))
    words = lists.flatten().dictionary_encode()
    parts = pc.ascii_split_whitespace(_without_punctuation(words.dictionary))
    spelled = parts.flatten()
    if spellings:
        found = pc.index_in(spelled, pa.array(list(spellings)))
        spelled = pc.coalesce(pa.array(list(spellings.values())).take(found), spelled)
    return _join_filled(lists.offsets, _join_filled(parts.offsets, spelled).take(words.indices))


def plain_names(names: pa.Array) -> pa.Array:
    """Names as plain words: "Hunting Party, The (2007)" gives "hunting party"."""
    titles = _where(
        names, pc.ends_with(names, ")"), lambda t: replace(t, f"(.){_YEAR_SUFFIX}", r"\1")
    )
    has_comma = pc.match_substring(titles, ",")
    titles = _where(titles, has_comma, lambda t: replace(t, _TRAILING_ARTICLE, r"\2 \1 \3"))
    return plain_words(titles, _NAME_SPELLINGS)


def plain_streets(addresses: pa.Array) -> pa.Array:
    """Addresses as plain words: "910 Seventh Avenue" gives "910 7th av"."""
    return plain_words(addresses, _STREET_SPELLINGS)


def house_numbers(streets: pa.Array) -> pa.Array:
    """The first number of a plain address that is not an ordinal, or an empty text."""
    return extract(streets, r"(?:^| )(?P<house>\d+)[a-z]?(?: |$)").fill_null("")


def phone_keys(phones: pa.Array, digits: int = _PHONE_DIGITS) -> pa.Array:
    """The last digits of each number in a cell; by default those that no prefix changes."""
    for mark in "-+() ":
        phones = pc.replace_substring(phones, mark, "")
    is_unusual = pc.invert(pc.ascii_is_decimal(phones))
    lists = pc.split_pattern(_where(phones, is_unusual, _digit_runs).fill_null(""), ";")
    keys = pc.utf8_slice_codeunits(lists.flatten(), -digits)
    is_full = pc.equal(pc.binary_length(keys), digits)
    usable = pc.and_(is_full, pc.not_equal(keys, "0" * digits))
    return _join_filled(lists.offsets, pc.if_else(usable, keys, ""))


def postal_keys(codes: pa.Array) -> pa.Array:
    """Postal codes without ZIP+4 suffix, spaces, or the leading zeros that spreadsheets drop."""
    encoded = codes.fill_null("").dictionary_encode()
    short = replace(pc.utf8_lower(encoded.dictionary), r"^(\d{5})-\d{4}$|\.0$", r"\1")
    return pc.ascii_ltrim(replace(short, r"[^a-z0-9]+", ""), "0").take(encoded.indices)


def zip_codes(addresses: pa.Array) -> pa.Array:
    """The ZIP code after the state at the end of a US address."""
    return extract(addresses, r"\b[A-Z]{2},? (?P<zip>\d{5})(?:-\d{4})?$")


def as_numbers(texts: pa.Array) -> NDArray[np.float64]:
    """Plain decimal numbers, with a point or a comma; NaN for anything else."""
    try:
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        texts = replace(pc.utf8_normalize(texts, "NFKC"), r"^[−–(](.*?)\)?$|^(.*)-$", r"-\1\2")
        digits = extract(texts, r"^\+?(?P<number>-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)$")
        numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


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


def _where(texts: pa.Array, mask: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Spend a costly change only on the texts that need it."""
    mask = mask.fill_null(False)
    return pc.replace_with_mask(texts, mask, change(texts.filter(mask)))


def _without_punctuation(words: pa.Array) -> pa.Array:
    is_escaped = pc.match_substring(words, "&")
    words = _where(words, is_escaped, lambda w: pa.array(map(html.unescape, w.tolist()), w.type))
    words = _where(words, pc.invert(pc.string_is_ascii(words)), _without_accents)
    words = pc.ascii_lower(pc.replace_substring(words, "'", ""))
    is_mixed = pc.invert(pc.ascii_is_alnum(words))
    return _where(words, is_mixed, lambda mixed: replace(mixed, r"\.0+\b|[^\pL\pN]+", " "))


def _without_accents(words: pa.Array) -> pa.Array:
    words = pc.utf8_lower(pc.utf8_normalize(replace(words, "[™®℠´]", ""), "NFKD"))
    words = pc.replace_substring(replace(words, r"[\pM’\x{FFFD}]", ""), "ß", "ss")
    # Scripts without spaces have no word boundaries, so each character counts as a word.
    return replace(words, r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])", r" \1 ")


def _digit_runs(phones: pa.Array) -> pa.Array:
    phones = replace(phones, r"(?i)\.0$|(?:ext\.?|x|#)\d{1,5}\b", "")
    return replace(replace(phones, r"[;,|]|(\d{7})(?:/|or)", r"\1;"), r"[^\d;]+", "")


def _join_filled(offsets: pa.Array, words: pa.Array) -> pa.Array:
    """Join the words between each two offsets, leaving out the empty ones."""
    kept = pc.not_equal(words, "").to_numpy(zero_copy_only=False)
    starts = np.concatenate([[0], np.cumsum(kept)])[offsets.to_numpy()]
    return pc.binary_join(pa.ListArray.from_arrays(starts, words.filter(kept)), " ")
