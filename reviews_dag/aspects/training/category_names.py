"""Maps the categories of the public label sets onto ours."""

import re
from dataclasses import replace
from functools import cache

from reviews_dag.aspects.categories import ASPECT_CATEGORIES, MISCELLANEOUS
from reviews_dag.aspects.training.labels import Label, LabelledSentence
from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.domains import Domain

# The first pattern that matches wins; a name that matches none is miscellaneous.
_PATTERNS: dict[Domain, dict[str, str]] = {
    "restaurants": {
        "price": "price",
        "food quality": "food|drinks",
        "service": "service",
        "ambience": "ambience",
    },
    "laptops": {
        "price": "price",
        "support": "support|warranty|shipping",
        "battery": "battery|power_supply",
        "screen/design": "display|design|portability|^(keyboard|mouse|ports)#(?!operation)",
        "performance": "performance|usability|connectivity|cpu|memory|disc|graphics|fans|^os#"
        "|software|multimedia|hardware|motherboard",
    },
    "hotels": {
        "price": "price",
        "cleanliness": "cleanliness",
        "location": "location",
        "service": "service",
        "food": "food",
        "rooms": "room",
        "facilities": "facilities|design",
    },
    "movies": {
        "acting": "acting|casting",
        "story": "story|characters|humor",
        "cinematography": "cinematography|effects|directing",
        "music": "soundtrack",
    },
    "products": {
        "price": "price",
        "service": "service|shipment|availability",
        "quality": "quality|durability|materials|protection|resistance",
        "usability": "ease|comfort|interface|layout|handles",
        "design": "look|size|color|style|compartments|weight|accessories",
        "performance": "sound|image|battery|connectivity|noise|suction|functionality",
    },
}
# No public set tells the amount of food from its quality, so the wording has to.
_AMOUNT = re.compile(
    r"\b(portions?|servings|helpings?|quantit(y|ies)|(amount|size)s? of|skimpy?|skimps|"
    r"(still|left|leave) hungry|leftovers?|doggie bag|(very|so|quite|not) filling|"
    r"(much|enough|little|plenty of|lots of|tons of|lot of) food)\b",
    re.IGNORECASE,
)


def with_our_categories(sentence: LabelledSentence) -> LabelledSentence:
    labels = []
    for label in sentence.labels:
        wording = sentence.text[slice(*label.term)] if label.term else sentence.text
        category = label.category and _our_category(
            label.category.lower(), sentence.domain, wording
        )
        labels.append(label._replace(category=category))
    return replace(sentence, labels=tuple(labels))


def _our_category(name: str, domain: Domain, wording: str) -> str:
    if name in ASPECT_CATEGORIES[domain]:
        return name
    patterns = _PATTERNS.get(domain, {}).items()
    found = (ours for ours, pattern in patterns if re.search(pattern, name))
    category = next(found, MISCELLANEOUS)
    return "food quantity" if category == "food quality" and _AMOUNT.search(wording) else category


def with_listed_categories(sentence: LabelledSentence) -> LabelledSentence:
    """Categories from the domain's vocabulary, for a set that labels none."""
    vocabulary, cues = seed_vocabulary(sentence.domain), _cues(sentence.domain)

    def category(label: Label) -> str:
        term, opinion = (
            sentence.text[slice(*at)] if at else "" for at in (label.term, label.opinion)
        )
        if aspect := vocabulary.aspect_of(term):
            return aspect.category
        if cued := [cues[word] for word in opinion.lower().split() if word in cues]:
            return cued[0]
        aspect = vocabulary.aspect_of(opinion)
        return aspect.category if aspect else MISCELLANEOUS

    labels = tuple(label._replace(category=category(label)) for label in sentence.labels)
    return replace(sentence, labels=labels)


@cache
def _cues(domain: Domain) -> dict[str, str]:
    aspects = seed_vocabulary(domain).of_kind("aspect")
    return {cue: aspect.category for aspect in aspects for cue in aspect.cues}
