"""Tells English text from text that the extractors would only misread."""

import re

import pycld2

ENGLISH = "en"

# The language of a review shows in its opening, and the detector refuses control characters.
_SAMPLE_CHARACTERS = 1000
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_WORDS = frozenset(
    _WORD.findall(
        "the and with this that it its you they we our my is are were have has had not but very of "
        "for at from would will great good nice best bad love loved really just there what"
    )
)
_ENGLISH_WORD_SHARE = 0.15
_ENGLISH_TEXT_PERCENT = 40


def detect_language(text: str) -> str:
    """The code of the text's language: "en", unless it is clearly another.

    Doubt goes to English, because a short review is often little more than a foreign dish.

    >>> detect_language("La comida es muy buena"), detect_language("Great coq au vin")
    ('es', 'en')
    """
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS].lower())
    if sum(map(_ENGLISH_WORDS.__contains__, words)) >= _ENGLISH_WORD_SHARE * len(words):
        return ENGLISH
    reliable, _, guesses = pycld2.detect(" ".join(words), isPlainText=True)
    percents: dict[str, int] = {code: percent for _, code, percent, _ in guesses}
    if not reliable or percents.get(ENGLISH, 0) >= _ENGLISH_TEXT_PERCENT:
        return ENGLISH
    return next(iter(percents))
