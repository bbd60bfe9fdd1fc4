"""From seed opinion words to a market's targets and further opinion words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from reviews_dag.aspects.lexicon import opinion_scores, vague_nouns
from reviews_dag.aspects.propagation.links import Links, Noun, parse_links
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.terms import word_key
from reviews_dag.domains import Domain

# One parse error must not start a chain of wrong words.
_FEWEST_REVIEWS = 2
_LEAST_AGREEMENT = 0.5
_NEW_OPINION_STRENGTH = 0.5

Review = Sequence[Links]


@dataclass(frozen=True)
class Propagated:
    """targets: each lower-case phrase with its number of reviews. opinions: beyond the seeds."""

    targets: Mapping[str, int]
    opinions: Mapping[str, float]


def propagate_texts(texts: Iterable[str], domain: Domain) -> Propagated:
    """Parse reviews and propagate from the opinion lexicon."""
    sentences = [[text[start:end] for start, end in split_sentences(text)] for text in texts]
    links = parse_links(sentence for review in sentences for sentence in review)
    reviews = [[next(links) for _ in review] for review in sentences]
    return propagate(reviews, opinion_scores(), vague_nouns(domain))


def propagate(
    reviews: Sequence[Review], seeds: Mapping[str, float], vague: frozenset[str] = frozenset()
) -> Propagated:
    """Follow the four kinds of link until nothing new is found; `vague` nouns are no targets."""
    opinions = dict(seeds)
    heads: set[str] = set()
    while True:
        reached = [set(_reached_nouns(review, opinions, heads)) for review in reviews]
        counts = Counter(key for nouns in reached for key in {word_key(n.head) for n in nouns})
        new_heads = {key for key, count in counts.items() if count >= _FEWEST_REVIEWS}
        new_heads -= heads | vague
        heads |= new_heads
        new_opinions = _new_opinions(reviews, opinions, heads)
        opinions |= new_opinions
        if not new_heads and not new_opinions:
            break
    phrases = Counter(
        phrase
        for nouns in reached
        for phrase in {noun.phrase.lower() for noun in nouns if word_key(noun.head) in heads}
    )
    return Propagated(
        dict(sorted(phrases.items())),
        {word: opinions[word] for word in sorted(opinions.keys() - seeds.keys())},
    )


def _reached_nouns(
    review: Review, opinions: Mapping[str, float], heads: set[str]
) -> Iterator[Noun]:
    """From an opinion to its noun, and from a target to a conjoined noun."""
    for links in review:
        yield from (noun for modifier, noun in links.describes if modifier.word in opinions)
        for pair in links.joined_nouns:
            yield from (
                other for known, other in (pair, pair[::-1]) if word_key(known.head) in heads
            )


def _new_opinions(
    reviews: Sequence[Review], opinions: Mapping[str, float], heads: set[str]
) -> dict[str, float]:
    votes = defaultdict(list)
    for review in reviews:
        for word, sign in _signs_in_review(review, opinions, heads).items():
            votes[word].append(sign)
    return {
        word: _NEW_OPINION_STRENGTH * fmean(signs)
        for word, signs in votes.items()
        if len(signs) >= _FEWEST_REVIEWS and abs(fmean(signs)) >= _LEAST_AGREEMENT
    }


def _signs_in_review(
    review: Review, opinions: Mapping[str, float], heads: set[str]
) -> dict[str, int]:
    """From a target to its adjective, and from an opinion to a conjoined adjective.

    A new word takes the polarity of its partner, else of the review's other opinions on the same
    target, else of the review as a whole.
    """
    on_target: dict[str, float] = defaultdict(float)
    overall = 0.0
    for links in review:
        overall += sum(m.sign * opinions.get(m.word, 0) for m in links.modifiers)
        for modifier, noun in links.describes:
            on_target[word_key(noun.head)] += modifier.sign * opinions.get(modifier.word, 0)
    evidence = {
        modifier.word: modifier.sign * (on_target[word_key(noun.head)] or overall)
        for links in review
        for modifier, noun in links.describes
        if modifier.can_be_new and word_key(noun.head) in heads
    }
    for links in review:
        for first, second, agreement in links.joined_modifiers:
            for known, new in ((first, second), (second, first)):
                if known.word in opinions and new.can_be_new:
                    evidence[new.word] = agreement * known.sign * new.sign * opinions[known.word]
    return {
        word: 1 if value > 0 else -1
        for word, value in evidence.items()
        if value and word not in opinions
    }
