"""Parses JSON and the Python literals that many dumps hold in its place, without evaluating."""

import codecs
import json
import re
from typing import Any

import msgspec

_STRING = re.compile(r"""('[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+")""")
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\\'\"abfnrtv])")
_BARE_KEY = re.compile(r"([{,])\s*+([\w-]++)\s*:")
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\])])")
_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "null", "(": "[", ")": "]"}
_LENIENT_JSON = json.JSONDecoder(strict=False)


def parse_literal(text: str) -> Any:
    """The value of a JSON text or a Python literal. Raises ValueError if it is neither."""
    if '"' not in text and "\\" not in text:
        # Then every apostrophe is a quote, and most literals need nothing else changed.
        text = text.replace("'", '"')
    try:
        return msgspec.json.decode(text)
    except ValueError:
        pass
    try:
        return _LENIENT_JSON.decode(text)
    except ValueError as error:
        try:
            return _LENIENT_JSON.decode(_as_json(text))
        except ValueError:
            raise error from None


def unpacked(value: Any) -> Any:
    """The list or dict that a text spells, as in CSV conversions of JSON; else the value."""
    if type(value) is str and value.startswith(("[", "{")) and value.endswith(("]", "}")):
        try:
            return parse_literal(value)
        except ValueError:
            pass
    return value


def _as_json(literal: str) -> str:
    pieces = _STRING.split(literal)
    between = "\0".join(pieces[::2])
    if between.count("\0") != len(pieces) // 2:
        raise ValueError("a NUL outside a string")
    between = between.replace("u\0", "\0").replace("b\0", "\0")
    between = _TRAILING_COMMA.sub("", _BARE_KEY.sub(r'\1"\2":', between))
    for python, spelled in _WORDS.items():
        between = between.replace(python, spelled)
    pieces[::2] = between.split("\0")
    pieces[1::2] = [
        json.dumps(_ESCAPE.sub(_unescape, quoted[1:-1]))
        if "\\" in quoted
        else '"' + quoted[1:-1].replace('"', '\\"') + '"'
        for quoted in pieces[1::2]
    ]
    return "".join(pieces)


def _unescape(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0], "unicode_escape")
