"""Word lists for label-free extraction: opinion words, negations, nouns.

TextBlob supplies the opinion lexicon (De Smedt and Daelemans) and the parts of speech (Brill).
Its files are read directly, because importing it loads NLTK, which takes a second.
"""

import re
from collections import defaultdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from reviews_dag.aspects.terms import word_key
from reviews_dag.aspects.vocabulary import WORD_LISTS, read_word_list
from reviews_dag.domains import Domain

NEGATION = re.compile(r"not?|never|nothing|none|neither|nor|hardly|barely|without|cannot|\w+n['’]t")
CONTRASTS = frozenset(("but", "however", "although", "though", "yet", "whereas", "except"))

_WEAKEST_OPINION = 0.2
_REVIEW_OPINION_SCORES = {"positive": 0.6, "negative": -0.6, "neutral": 0.0}
_FOREIGN_TAG = "FW"
_NOT_A_NOUN_ENDING = ("ly", "ed", "ing", "ous", "ful", "ish", "less", "able")


def textblob_file(name: str) -> Path:
    return Path(str(distribution("textblob").locate_file(f"textblob/en/{name}")))


@cache
def opinion_scores() -> dict[str, float]:
    """Lower-case opinion words with their polarity, from -1 to 1.

    The general lexicon is corrected for reviews, where "soggy" is an opinion and "cold" may not be.
    """
    senses = defaultdict(list)
    for word in ElementTree.parse(textblob_file("en-sentiment.xml")).getroot():
        senses[word.attrib["form"].lower()].append(float(word.attrib["polarity"]))
    scores = {word: fmean(polarities) for word, polarities in senses.items()}
    # It also lists rare senses of common nouns, such as "chicken" for cowardly.
    scores = {word: score for word, score in scores.items() if _usual_tags().get(word) != "NN"}
    for row in read_word_list("review_opinions.csv"):
        scores |= dict.fromkeys(row["words"].split(), _REVIEW_OPINION_SCORES[row["polarity"]])
    return {word: score for word, score in scores.items() if abs(score) >= _WEAKEST_OPINION}


def is_noun(word: str) -> bool:
    """Whether a lower-case word is usually a noun. Unknown ones mostly are: dishes and gadgets."""
    if (tag := _usual_tags().get(word)) is not None:
        return tag in ("NN", "NNS")
    return word.isalpha() and len(word) > 3 and not word.endswith(_NOT_A_NOUN_ENDING)


def can_be_noun(word: str) -> bool:
    """Also true of words that the lexicon knows mainly as verbs, such as "pedal" and "picks"."""
    return is_noun(word) or _usual_tags().get(word) in ("VB", "VBP", "VBZ")


def is_english_word(word: str) -> bool:
    return _usual_tags().get(word, _FOREIGN_TAG) != _FOREIGN_TAG or word in opinion_scores()


def is_adjective(word: str) -> bool:
    tag = _usual_tags().get(word)
    return tag.startswith("JJ") if tag else word.isalpha() and not is_noun(word)


@cache
def subject_words() -> dict[str, frozenset[str]]:
    """For each domain, the keys of words for the reviewed thing itself, such as "hotel"."""
    rows = read_word_list("subjects.csv")
    return {row["domain"]: frozenset(map(word_key, row["words"].split())) for row in rows}


@cache
def vague_nouns(domain: Domain) -> frozenset[str]:
    """The keys of nouns that name no aspect: "thing", "time", or the item as a whole."""
    generic = (WORD_LISTS / "generic_nouns.txt").read_text(encoding="utf-8").split()
    return frozenset(map(word_key, generic)) | subject_words()[domain]


@cache
def _usual_tags() -> dict[str, str]:
    lines = textblob_file("en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split()[:2] for line in lines if line[:1].islower())
