"""Grows a domain's seed vocabulary from the terms that one market's reviews use."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from reviews_dag.aspects.categories import ASPECT_CATEGORIES, MISCELLANEOUS
from reviews_dag.aspects.lexicon import can_be_noun, opinion_scores, vague_nouns
from reviews_dag.aspects.terms import WORD, TermKey, term_key
from reviews_dag.aspects.vocabulary import Aspect, Control, Vocabulary, seed_vocabulary
from reviews_dag.aspects.vocabulary_edits import TERM_SEPARATOR
from reviews_dag.domains import Domain

_FEWEST_REVIEWS = 5
_SMALLEST_SHARE_OF_REVIEWS = 0.001
_LONGEST_NAME_WORDS = 3
_MOST_GROWN_TERMS = 8
_FUNCTION_WORDS = ("the", "this", "their", "other")
# A term that is mostly capitalized is the name of a place, a person or a brand.
_CAPITALIZED_SHARE_OF_NAMES = 0.6


class TermCount(NamedTuple):
    """In how many reviews a lower-case term was found, and in how many with a capital."""

    term: str
    category: str
    reviews: int
    capitalized: int = 0


@dataclass
class _Usage:
    spellings: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    capitalized: int = 0

    @property
    def reviews(self) -> int:
        return self.spellings.total()

    @property
    def spelling(self) -> str:
        return _commonest(self.spellings)


def grow_vocabulary(
    domain: Domain, counts: Iterable[TermCount], review_count: int, most_aspects: int = 70
) -> Vocabulary:
    """The seed's contexts, and the aspects that the market talks about most.

    Three kinds of term compete with the seed's aspects for a place: varieties (the oysters among
    the seafood), compounds of something that users choose ("chicken sandwich"), and unlisted nouns.
    """
    seed = seed_vocabulary(domain)
    fewest = max(_FEWEST_REVIEWS, _SMALLEST_SHARE_OF_REVIEWS * review_count)
    usage = _usage_by_key(counts)
    frequent = {key: used for key, used in usage.items() if used.reviews >= fewest}
    candidates = [*_varieties(seed), *_new_aspects(domain, frequent)]

    # Implicit mentions ("spotless", "overpriced") have no term to count, and belong to these.
    general = {a.name for a in map(seed.aspect_of, ASPECT_CATEGORIES[domain]) if a is not None}

    # Leaving out a candidate returns its mentions to the wider aspect, so count again each round.
    chosen = {aspect.name: aspect for aspect in (*candidates, *seed.of_kind("aspect"))}
    while True:
        support = _support(_combine(chosen.values()), usage)
        ranked = sorted(chosen, key=lambda name: (name not in general, -support[name], name))
        weak = [
            name for name in ranked if chosen[name].origin == "grown" and support[name] < fewest
        ]
        surplus = ranked[most_aspects:]
        dropped = weak or [name for name in surplus if chosen[name].origin == "grown"] or surplus
        if not dropped:
            break
        chosen = {name: aspect for name, aspect in chosen.items() if name not in dropped}

    grown = _with_market_terms(_combine(chosen[name] for name in ranked), frequent)
    return Vocabulary((*grown, *seed.of_kind("context")))


def _usage_by_key(counts: Iterable[TermCount]) -> dict[TermKey, _Usage]:
    usage: dict[TermKey, _Usage] = defaultdict(_Usage)
    for term, category, reviews, capitalized in counts:
        if key := term_key(term):
            # "Bacon, egg and cheese" must come back from the user's file as one term.
            usage[key].spellings[" ".join(TERM_SEPARATOR.sub(" ", term).split())] += reviews
            usage[key].categories[category] += reviews
            usage[key].capitalized += capitalized
    return dict(sorted(usage.items(), key=lambda entry: (-entry[1].reviews, entry[0])))


def _varieties(seed: Vocabulary) -> list[Aspect]:
    return [
        Aspect("aspect", variety, wider.category, wider.controlled_by, (variety,), origin="grown")
        for wider in seed.aspects
        for variety in wider.varieties
    ]


def _new_aspects(domain: Domain, frequent: dict[TermKey, _Usage]) -> list[Aspect]:
    seed = seed_vocabulary(domain)
    found = []
    for key, used in frequent.items():
        listed = any(key in terms for terms in seed.index.values())
        if listed or not _can_name_an_aspect(used, domain):
            continue
        if part := seed.listed_part(key):
            wider = seed.index["aspect"][part]
            if not wider.user_controls or key[-len(part) :] != part:
                continue
            category, control = wider.category, wider.controlled_by
        elif len(key) > 1 and key[-1:] in frequent:
            continue  # "Guitar strings" are strings.
        else:
            category = _commonest(used.categories)
            control = _usual_control(seed, category)
        name = used.spelling
        found.append(Aspect("aspect", name, category, control, (name,), origin="grown"))
    return found


def _can_name_an_aspect(used: _Usage, domain: Domain) -> bool:
    words = WORD.findall(used.spelling)
    return (
        len(words) <= _LONGEST_NAME_WORDS
        and all(len(word) > 2 and word not in _FUNCTION_WORDS for word in words)
        and can_be_noun(words[-1])
        and term_key(words[-1])[0] not in vague_nouns(domain)
        and not any(word in opinion_scores() for word in (words[0], words[-1]))
        and used.capitalized < _CAPITALIZED_SHARE_OF_NAMES * used.reviews
    )


def _usual_control(seed: Vocabulary, category: str) -> Control:
    """A new dish is controlled as the listed dishes are. Nobody is told to choose the unknown."""
    if category == MISCELLANEOUS:
        return "management"
    controls = [a.controlled_by for a in seed.of_kind("aspect") if a.category == category]
    return max(sorted(controls), key=controls.count, default="management")


def _commonest(counts: Counter[str]) -> str:
    return max(sorted(counts), key=counts.__getitem__)


def _combine(aspects: Iterable[Aspect]) -> Vocabulary:
    """A variety that stands alone leaves its wider aspect."""
    listed = list(aspects)
    names = {aspect.name for aspect in listed}
    return Vocabulary(
        tuple(
            replace(aspect, varieties=tuple(v for v in aspect.varieties if v not in names))
            for aspect in listed
        )
    )


def _support(vocabulary: Vocabulary, usage: dict[TermKey, _Usage]) -> Counter[str]:
    support: Counter[str] = Counter()
    for key, used in usage.items():
        if part := vocabulary.listed_part(key):
            support[vocabulary.index["aspect"][part].name] += used.reviews
    return support


def _with_market_terms(vocabulary: Vocabulary, frequent: dict[TermKey, _Usage]) -> list[Aspect]:
    """Each aspect also lists the market's commonest phrases for it, for users to see and move."""
    phrases = defaultdict(list)
    for key, used in frequent.items():
        part = vocabulary.listed_part(key)
        if part and part != key:
            phrases[vocabulary.index["aspect"][part].name].append(used.spelling)
    return [
        replace(aspect, terms=(*aspect.terms, *phrases[aspect.name][:_MOST_GROWN_TERMS]))
        for aspect in vocabulary.aspects
    ]
