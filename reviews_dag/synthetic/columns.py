"""Random text columns and portal-style ids, made a whole column at a time."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Indices = NDArray[np.int64]

_ONSETS = (
    "Al Ar Bal Bar Bel Bran Cal Car Cor Dal Del Dor El Fal Fen Gal Gar Hal Har Is Jor Kal Ken Kor "
    "Lan Lor Lu Mar Mel Mon Nar Nor Ol Or Pal Per Quin Ral Ros Sal San Sol Tal Tor Ul Val Ver Wil"
)
_MIDDLES = "a e i o u an en in or ar el is ed ov am ub ek iz at ul da mi to ve sa ko ri be"
_ENDINGS = "na no ra ro ni lo la ton ley by son ford ski dez sen ma ko ta do ri mont wick ver s"


def join(*parts: pa.Array | str) -> pa.Array:
    """The parts of each row, glued together."""
    return pc.binary_join_element_wise(*parts, "")


def as_text(numbers: NDArray[Any], width: int = 0) -> pa.Array:
    """Whole numbers as text, padded with zeros to the width."""
    return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def pick(random: np.random.Generator, words: Sequence[str], rows: int) -> pa.Array:
    """One of the words for each row."""
    return pa.array(words).take(random.integers(len(words), size=rows))


def sometimes(
    random: np.random.Generator, share: float, changed: pa.Array | None, unchanged: pa.Array
) -> pa.Array:
    """The changed value (or none) in a random share of the rows."""
    return pc.if_else(random.random(len(unchanged)) < share, changed, unchanged)


def coined_words(random: np.random.Generator, rows: int) -> pa.Array:
    """Words that sound like names, from about 30,000."""
    return join(*(pick(random, part.split(), rows) for part in (_ONSETS, _MIDDLES, _ENDINGS)))


def portal_ids(portal: str, kind: str, numbers: Indices) -> pa.Array:
    """The portal's style of id for each numbered item, user or review. Order gives nothing away."""
    salt = sum(map(ord, kind))
    if portal == "yelp":
        alphabet = string.ascii_letters + string.digits + "-_"
        return join(*(_scrambled(numbers, salt + half, alphabet, 11) for half in (0, 2**48)))
    if portal == "amazon":
        prefix, length = {"item": ("B0", 8), "user": ("A", 13), "review": ("R", 13)}[kind]
        return join(prefix, _scrambled(numbers, salt, string.ascii_uppercase + "234567", length))
    if kind == "user":
        return _scrambled(numbers, salt, "0123456789ABCDEF", 16)
    return as_text(
        _shuffle_bits(numbers, salt, 40 if kind == "review" else 24) + np.uint64(1_000_000)
    )


def _shuffle_bits(numbers: Indices, salt: int, bits: int) -> NDArray[np.uint64]:
    # Odd multipliers and shifted xors can be undone, so distinct numbers stay distinct.
    mask = np.uint64(2**bits - 1)
    mixed = (numbers + salt).astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed * np.uint64(multiplier)) & mask
        mixed ^= mixed >> np.uint64(bits // 2)
    return mixed


def _scrambled(numbers: Indices, salt: int, alphabet: str, length: int) -> pa.Array:
    step = len(alphabet).bit_length() - 1
    mixed = _shuffle_bits(numbers, salt, min(64, step * length))
    shifts = np.arange(0, step * length, step, dtype=np.uint64)
    digits = (mixed[:, None] >> shifts).astype(np.uint8) % len(alphabet)
    letters = np.frombuffer(alphabet.encode(), dtype=np.uint8)[digits]
    return pa.array(letters.view(f"S{length}").ravel()).cast(pa.string())
