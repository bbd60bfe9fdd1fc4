"""Guesses which domain some texts are from, by the vocabulary terms in them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from reviews_dag.aspects.lexicon import subject_words
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.domains import DOMAINS, Domain

GENERAL_DOMAIN: Domain = "products"

_SUBJECT_WEIGHT = 4


def guess_domain(texts: Iterable[str]) -> Domain | None:
    """The domain whose own words occur most, or None if no word points to one.

    >>> guess_domain(["The waiter forgot our oysters."])
    'restaurants'
    """
    weights = _word_weights()
    evidence = dict.fromkeys(DOMAINS, 0.0)
    for word, occurrences in Counter(
        word for text in texts for word in set(term_key(text))
    ).items():
        for domain, weight in weights.get(word, {}).items():
            evidence[domain] += weight * occurrences
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] > evidence[GENERAL_DOMAIN] or evidence[best] >= 1 else None


@cache
def _word_weights() -> dict[str, dict[Domain, float]]:
    """A word counts for less the more domains list it."""
    listed_by: dict[str, list[Domain]] = defaultdict(list)
    for domain in DOMAINS:
        for key in seed_vocabulary(domain).index["aspect"]:
            if len(key) == 1:
                listed_by[key[0]].append(domain)
    weights = {
        word: dict.fromkeys(domains, len(domains) ** -1.5) for word, domains in listed_by.items()
    }
    for domain in DOMAINS:
        for word in subject_words()[domain]:
            weights.setdefault(word, {})[domain] = _SUBJECT_WEIGHT
    return weights
