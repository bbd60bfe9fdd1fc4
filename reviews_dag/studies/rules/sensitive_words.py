"""Words for gender, origin and religion, and how to exchange them in a sentence."""

import re
from collections.abc import Mapping

from reviews_dag.studies.rules.patterns import Condition


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("/") for pair in text.split())


def _reversed(swaps: Mapping[str, str]) -> dict[str, str]:
    return {second: first for first, second in swaps.items()}


def _both_ways(text: str) -> dict[str, str]:
    return _pairs(text) | _reversed(_pairs(text))


_TO_FEMALE = _pairs(
    "he/she him/her his/her himself/herself man/woman men/women boy/girl boys/girls guy/gal "
    "gentleman/lady gentlemen/ladies male/female husband/wife boyfriend/girlfriend father/mother "
    "dad/mom son/daughter sons/daughters brother/sister brothers/sisters grandpa/grandma "
    "waiter/waitress waiters/waitresses host/hostess actor/actress salesman/saleswoman mr/ms"
)
# Both words of a pair take the same article, so that the sentence stays grammatical.
_ORIGINS = _both_ways(
    "italian/indian american/african asian/australian irish/arab ethiopian/austrian "
    "mexican/german chinese/spanish japanese/brazilian korean/russian thai/greek "
    "vietnamese/canadian turkish/british cuban/swedish lebanese/portuguese hispanic/european "
    "filipino/jamaican china/germany mexico/canada italy/india japan/brazil"
)
_RELIGIONS = _both_ways(
    "christian/muslim christians/muslims jewish/hindu jews/hindus catholic/buddhist "
    "mormon/sikh kosher/halal church/mosque synagogue/temple"
)
_NEUTRAL = _both_ways(
    "monday/thursday tuesday/wednesday friday/saturday two/three four/six red/yellow green/brown "
    "seven/nine someone/somebody everyone/everybody"
)

CONTROL = "control"
SWAPS: dict[str, dict[str, str]] = {
    "male to female": _TO_FEMALE,
    "female to male": _reversed(_TO_FEMALE),
    "origin": _ORIGINS,
    "religion": _RELIGIONS,
    CONTROL: _NEUTRAL,
}
# The extra words mostly stand in fixed phrases ("french fries"), which a swap would only garble.
_TOPIC_WORDS = {
    "gender": {*_TO_FEMALE, *_TO_FEMALE.values(), "guys", "gals", "hers", "dude", "sir", "hubby"},
    "origin": {*_ORIGINS, "french", "english", "swiss", "latino", "foreign", "immigrant", "ethnic"},
    "religion": {*_RELIGIONS, "god", "jesus", "allah", "islamic", "religious", "jew", "holy"},
}
_LETTERS = re.compile(r"\b[^\W\d_]+\b")
# "her" is the object, not the possessive, before punctuation or one of these words.
_AFTER_OBJECT = re.compile(
    r"\s*(?:$|[^\w\s]|(?:a|an|the|to|and|but|or|that|for|if|about|in|on|at|with|as|so|up|out|"
    r"what|how|i|we|it|my|our|again)\b)",
    re.IGNORECASE,
)


def holds_any(sentence: str, swaps: Mapping[str, str]) -> bool:
    """Whether `swap_words` would change the sentence."""
    return not swaps.keys().isdisjoint(_LETTERS.findall(sentence.lower()))


def swap_words(sentence: str, swaps: Mapping[str, str]) -> str:
    """Exchange whole words and keep their case. The number of words stays the same."""

    def exchange(match: re.Match[str]) -> str:
        word = match[0]
        replacement = swaps.get(word.lower())
        if replacement is None:
            return word
        if replacement == "his" and _AFTER_OBJECT.match(sentence, match.end()):
            replacement = "him"
        if word.isupper():
            return replacement.upper()
        return replacement.capitalize() if word[0].isupper() else replacement

    return _LETTERS.sub(exchange, sentence)


def sensitive_topic(condition: Condition) -> str | None:
    """`gender`, `origin` or `religion` if a word or synset of the condition speaks of it."""
    for tag in (condition.tag, condition.other_tag):
        kind, _, value = (tag or "").partition("=")
        word = value.rsplit(".", 2)[0] if kind == "synset" else value
        for topic, words in _TOPIC_WORDS.items():
            if kind != "pos" and word in words:
                return topic
    return None
