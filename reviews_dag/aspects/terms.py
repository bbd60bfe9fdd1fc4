"""Spelling-tolerant keys for terms, so that "Crêpes" and "crepe" are one term."""

import re
import unicodedata
from functools import lru_cache

TermKey = tuple[str, ...]

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

_SILENT_E = ("che", "she", "sse", "xe", "oe")
_SPELLED_OUT = {"n": "and"}


def term_key(term: str) -> TermKey:
    return tuple(word_key(word) for word in WORD.findall(term.replace("&", " and ")))


@lru_cache(maxsize=100_000)
def word_key(word: str) -> str:
    """Lower case, without accents or a plural ending. Not always a word: "dishes" and "quiches"
    both lose their e, and "cookies" ends as "fries" does."""
    decomposed = unicodedata.normalize("NFKD", word.casefold())
    key = "".join(filter(str.isalnum, decomposed))
    if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
        key = key[:-1]
    if key.endswith(_SILENT_E):
        return key[:-1]
    if len(key) > 3 and key.endswith("ie"):
        return key[:-2] + "y"
    return _SPELLED_OUT.get(key, key)
