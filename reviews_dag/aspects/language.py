"""Tells English text from text that the extractors would only misread."""

import re
from functools import cache

import pycld2

from reviews_dag.aspects.lexicon import is_english_word
from reviews_dag.aspects.terms import word_key
from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.domains import DOMAINS

ENGLISH = "en"
UNDETERMINED = "und"

# The language of a review shows in its opening, and the detector refuses control characters.
_SAMPLE_CHARACTERS = 1000
_WORD = re.compile(r"[^\W\d_]+")
_LATIN_LETTER = re.compile(r"[\x00-\u024f\u1e00-\u1eff]")
# Common in English and rare elsewhere, unlike "is" and "we" (Dutch) or "was" (German).
_TELLTALE_WORDS = re.compile(
    r"the|and|with|this|that|it|you|they|our|my|are|were|have|not|but|very|from|would|great|good"
    r"|nice|loved?|really|there|what"
)
_TELLTALE_SHARE = 0.1
_KNOWN_SHARE_OF_ENGLISH = 0.8
_KNOWN_SHARE_OF_FOREIGN = 0.4
_ENGLISH_TEXT_PERCENT = 40
_SCOTS = "sco"
# A few names pass for Basque or Klingon, so a short text must be in a language of many reviews.
_SHORT_TEXT_WORDS = 8
_WIDESPREAD = re.compile("es|fr|de|it|pt|nl|sv|da|no|fi|pl|cs|hu|ro|tr|id|ms|vi|tl")


def detect_language(text: str) -> str:
    """The code of the text's language: "en", unless it is clearly another.

    Doubt goes to English, because a short review is often little more than a foreign dish.

    >>> detect_language("La comida es muy buena"), detect_language("Great coq au vin")
    ('es', 'en')
    """
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS].lower())
    if len(list(filter(_TELLTALE_WORDS.fullmatch, words))) >= _TELLTALE_SHARE * len(words):
        return ENGLISH
    # Words of one or two letters are English by accident too often to count.
    longer = [word for word in words if len(word) > 2] or words
    known_share = sum(map(_is_known, longer)) / len(longer)
    if known_share >= _KNOWN_SHARE_OF_ENGLISH:
        return ENGLISH
    letters = "".join(words)
    other_script = len(letters) > 1 and 2 * len(_LATIN_LETTER.findall(letters)) < len(letters)
    # The detector guesses on short text only if told to; a lone unknown word may be a typo.
    guess = other_script or (len(longer) > 1 and known_share <= _KNOWN_SHARE_OF_FOREIGN)
    reliable, _, found = pycld2.detect(" ".join(words), isPlainText=True, bestEffort=guess)
    percents: dict[str, int] = {code: percent for _, code, percent, _ in found if code != "un"}
    if not reliable or not percents:
        return UNDETERMINED if other_script else ENGLISH
    if percents.get(ENGLISH, 0) + percents.get(_SCOTS, 0) >= _ENGLISH_TEXT_PERCENT:
        return ENGLISH
    language = next(iter(percents))
    plausible = other_script or len(words) > _SHORT_TEXT_WORDS or _WIDESPREAD.fullmatch(language)
    return language if plausible else ENGLISH


def _is_known(word: str) -> bool:
    return is_english_word(word) or word_key(word) in _vocabulary_words()


@cache
def _vocabulary_words() -> frozenset[str]:
    terms = (key for domain in DOMAINS for key in seed_vocabulary(domain).index["aspect"])
    return frozenset(word for key in terms for word in key)
