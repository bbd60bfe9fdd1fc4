"""Restores text to what its author wrote: no tags, entities or scraper debris."""

import html
import re
from functools import reduce
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Only HTML's own tags go, and only with real attributes: "<sigh>" and "a <b and c> d" are text.
_BLOCK_TAGS = "br|p|div|li|ul|ol|tr|table|h[1-6]|hr|blockquote|address"
_INLINE_TAGS = "a|b|i|u|em|strong|span|font|img|input|td|th|tbody|sup|sub|small|center|noscript"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?"""
_LINE_BREAK = re.compile(rf"</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}>|\r\n?", re.IGNORECASE)
_DEBRIS = re.compile(
    rf"</?(?i:{_INLINE_TAGS}){_ATTRIBUTES}>"
    r"|<(?i:script|style)\b[^<>]*>[^<]*</(?i:script|style)>|<!--[^<>]*-->"
    r"|\[\[VIDEOID:\w*\]\] ?|showReview\(\d+, '\w+'\);|\x00"
    r'|\\\\(?=")'  # Amazon's US reviews escape quotes with two backslashes.
)
_PRODUCT_LINK = re.compile(r"\[\[ASIN:\w+ ?([^\[\]]*)\]\]")
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,31});")
_SURROGATE_PAIR = re.compile(r"&#(5[56]\d{3});&#(5[67]\d{3});")
_MARKUP = r'<[a-zA-Z/!]|&#?\w+;|\[\[|showReview\(|[\r\x00]|\\\\"'
_HAS_MARKUP = re.compile(_MARKUP)
_MARKUP_BYTES = b"<;[\\\r\x00"
_SPACE = r"[\t-\r\x1c-\x1f\x{85}\pZ]"
_DIRTY = f"{_MARKUP}|^$|^{_SPACE}|{_SPACE}$"
_CACHED_BYTES = 2**18


def clean_text(text: str) -> str:
    if _HAS_MARKUP.search(text):
        # Entities come last, so that a tag which the author typed, "&lt;b&gt;", stays.
        text = _PRODUCT_LINK.sub(r"\1", _DEBRIS.sub("", _LINE_BREAK.sub("\n", text)))
        text = _ENTITY.sub(_character, _SURROGATE_PAIR.sub(_joined_entity, text))
    return text.strip()


def clean_texts(texts: pa.Array) -> pa.Array:
    """`clean_text` of a column, with null for blanks. Only texts that need it meet Python."""
    if texts.null_count == len(texts):
        return texts
    suspects = _suspect_rows(texts)
    candidates = texts.take(suspects)
    is_dirty = pc.match_substring_regex(candidates, _DIRTY).fill_null(False)
    if not (dirty := candidates.filter(is_dirty).to_pylist()):
        return texts
    mask = np.zeros(len(texts), bool)
    mask[suspects[np.asarray(is_dirty)]] = True
    cleaned = pa.array([clean_text(text) or None for text in dirty], pa.string())
    return pc.replace_with_mask(texts, mask, cleaned)


def _suspect_rows(texts: pa.Array) -> np.typing.NDArray[np.intp]:
    """Rows with a byte that all markup has, or with an edge that may be white space.

    Comparing bytes is several times as fast as a regular expression over every text.
    """
    _, offset_buffer, data_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(texts) + 1, 4 * texts.offset)
    data = np.frombuffer(data_buffer, np.uint8)[: offsets[-1]]
    is_suspect = offsets[:-1] == offsets[1:]
    filled = np.flatnonzero(~is_suspect)
    for edge in (data[offsets[filled]], data[offsets[filled + 1] - 1]):
        is_suspect[filled[(edge <= ord(" ")) | (edge > ord("~"))]] = True
    for start in range(offsets[0], len(data), _CACHED_BYTES):
        window = data[start : start + _CACHED_BYTES]
        marks = reduce(np.logical_or, (window == byte for byte in _MARKUP_BYTES))
        is_suspect[np.searchsorted(offsets, start + np.flatnonzero(marks), "right") - 1] = True
    return np.flatnonzero(is_suspect)


def _character(entity: re.Match[str]) -> str:
    if entity[1][0] != "#" and f"{entity[1]};" not in html5:
        return entity[0]
    return html.unescape(entity[0]).replace("\xa0", " ")


def _joined_entity(pair: re.Match[str]) -> str:
    """An emoji that was escaped as its two UTF-16 halves."""
    high, low = int(pair[1]) - 0xD800, int(pair[2]) - 0xDC00
    return f"&#{0x10000 + (high << 10) + low};" if 0 <= high < 1024 and 0 <= low < 1024 else pair[0]
