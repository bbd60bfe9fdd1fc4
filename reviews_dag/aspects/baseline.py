"""The vocabulary baseline: listed terms, each with the nearest opinion word of its clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from reviews_dag.aspects.categories import MISCELLANEOUS
from reviews_dag.aspects.extraction import Extraction
from reviews_dag.aspects.findings import ExtractionBuilder, Mention, Opinion
from reviews_dag.aspects.lexicon import (
    CONTRASTS,
    NEGATION,
    is_adjective,
    is_noun,
    opinion_scores,
    vague_nouns,
)
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.terms import WORD, word_key
from reviews_dag.aspects.vocabulary import WORD_LISTS, Aspect, Kind, Vocabulary, seed_vocabulary
from reviews_dag.domains import Domain
from reviews_dag.hashing import fingerprint

_TOKEN = re.compile(rf"{WORD.pattern}|[,;:()&.]")
_COPULAS = frozenset(("is", "was", "are", "were", "tasted", "tastes", "looks", "looked"))
_NEGATION_REACH = 3
_OPINION_REACH = 8
_COMMA_DISTANCE = 3
_LONGEST_COMPOUND = 3
_EXCESS_SCORE = -0.6


class _Word(NamedTuple):
    text: str
    key: str
    score: float
    noun: bool
    negates: bool


class _Term(NamedTuple):
    """Token positions, end-exclusive; a noun that the vocabulary lacks has no aspect."""

    first: int
    stop: int
    aspect: Aspect | None


@lru_cache(maxsize=100_000)
def _word(written: str) -> _Word:
    text = written.lower()
    score = opinion_scores().get(text, 0.0)
    negates = NEGATION.fullmatch(text) is not None
    key = "and" if text == "&" else word_key(text)
    return _Word(text, key, score, is_noun(text) and not (score or negates), negates)


@dataclass(frozen=True)
class VocabularyExtractor:
    """Needs no model. By default it finds the domain's seed terms, and unlisted nouns that an
    opinion word describes directly; given `only`, it finds just that vocabulary's terms.

    VocabularyExtractor().extract(["The oysters were not fresh."], "restaurants").mentions
    """

    only: Vocabulary | None = None

    @property
    def fingerprint(self) -> str:
        code = [Path(__file__).with_stem(name) for name in ("baseline", "findings", "lexicon")]
        code += [Path(__file__).with_stem(name) for name in ("terms", "vocabulary")]
        return fingerprint(code, WORD_LISTS, version("textblob"), repr(self.only))

    def extract(self, texts: Sequence[str], domain: Domain) -> Extraction:
        reader = SentenceReader(self.only) if self.only else _seed_reader(domain)
        builder = ExtractionBuilder(texts)
        for text_index, text in enumerate(texts):
            for sentence_index, (start, end) in enumerate(split_sentences(text)):
                builder.add(text_index, sentence_index, (start, end), *reader.read(text[start:end]))
        return builder.finish()


class SentenceReader:
    """Finds a vocabulary's terms in one sentence, and a domain's unlisted nouns if it is named."""

    def __init__(self, vocabulary: Vocabulary, unlisted_nouns_of: Domain | None = None) -> None:
        self._index = vocabulary.index
        self._cues = {cue: aspect for aspect in vocabulary.aspects for cue in aspect.cues}
        self._vague = vague_nouns(unlisted_nouns_of) if unlisted_nouns_of else None
        self._longest_from: dict[Kind, dict[str, int]] = {
            kind: {key[0]: len(key) for key in sorted(listed, key=len)}
            for kind, listed in self._index.items()
        }

    def read(self, sentence: str) -> tuple[list[Opinion], list[Mention]]:
        tokens = list(_TOKEN.finditer(sentence))
        words = [_word(token.group()) for token in tokens]
        keys = tuple(word.key for word in words)
        # "Greens" and "specials" are listed, and share their keys with adjectives.
        terms = [
            term
            for term in self._listed_terms(keys, "aspect")
            if term.stop - term.first > 1
            or not is_adjective(written := words[term.first].text)
            or (term.aspect and written in term.aspect.all_terms)
        ]
        taken = {at for term in terms for at in range(term.first, term.stop)}
        opinions = {
            at: Opinion(tokens[first].start(), tokens[at].end(), score)
            for first, at, score in _opinions(words)
            if at not in taken
        }
        if self._vague is not None:
            terms = _with_compounds(terms, words, self._vague)
            terms += _described_nouns(terms, words, opinions, self._vague)
        terms += self._listed_terms(keys, "context")

        mentions = []
        for first, stop, aspect in sorted(terms, key=lambda term: term.first):
            nearest = _nearest_opinion(first, stop, words, opinions)
            named = aspect or (self._cues.get(words[nearest].text) if nearest is not None else None)
            mentions.append(
                Mention(
                    named.kind if named else "aspect",
                    named.category if named else MISCELLANEOUS,
                    tokens[first].start(),
                    tokens[stop - 1].end(),
                    None if nearest is None else opinions[nearest],
                )
            )
        for at, opinion in opinions.items():
            implied = self._cues.get(words[at].text)
            if implied and all(mention.category != implied.category for mention in mentions):
                mentions.append(Mention("aspect", implied.category, None, None, opinion))
        return list(opinions.values()), mentions

    def _listed_terms(self, keys: tuple[str, ...], kind: Kind) -> Iterator[_Term]:
        listed, longest_from = self._index[kind], self._longest_from[kind]
        free = 0
        for first, key in enumerate(keys):
            if key in longest_from and first >= free:
                for stop in range(min(first + longest_from[key], len(keys)), first, -1):
                    if aspect := listed.get(keys[first:stop]):
                        yield _Term(first, stop, aspect)
                        free = stop
                        break


@cache
def _seed_reader(domain: Domain) -> SentenceReader:
    return SentenceReader(seed_vocabulary(domain), domain)


def _opinions(words: list[_Word]) -> Iterator[tuple[int, int, float]]:
    """The first token (a negation or "too", if any), the opinion word, and its score."""
    for at, word in enumerate(words):
        first, score = at, word.score
        if at and words[at - 1].text == "too" and word.key and is_adjective(word.text):
            first, score = at - 1, _EXCESS_SCORE
        if not score:
            continue
        for before in range(at - 1, max(at - 1 - _NEGATION_REACH, -1), -1):
            if not words[before].key or words[before].text in CONTRASTS:
                break
            if words[before].negates and words[before + 1].text != "only":
                # "Not too good" denies the praise, not the excess.
                first, score = before, -(word.score or score)
                break
        yield first, at, score


def _with_compounds(terms: list[_Term], words: list[_Word], vague: frozenset[str]) -> list[_Term]:
    """Each term with the nouns before it: "truffle fries", "chicken sandwich"."""
    compounds: list[_Term] = []
    for first, stop, aspect in terms:
        if compounds and compounds[-1].stop == first:
            first = compounds.pop().first
        earliest = max(compounds[-1].stop if compounds else 0, stop - _LONGEST_COMPOUND)
        while first > earliest and words[first - 1].noun and words[first - 1].key not in vague:
            first -= 1
        compounds.append(_Term(first, stop, aspect))
    return compounds


def _described_nouns(
    terms: list[_Term], words: list[_Word], opinions: dict[int, Opinion], vague: frozenset[str]
) -> list[_Term]:
    """Unlisted nouns as in "great mofongo" and "the mofongo was really great"."""
    found: list[_Term] = []
    taken = {at for term in terms for at in range(term.first, term.stop)}
    for at in opinions:
        first = stop = at + 1
        while stop < len(words) and words[stop].noun and is_adjective(words[at].text):
            stop += 1
        if first == stop:
            before = range(at - 1, max(at - 4, 0), -1)
            first = stop = next((verb for verb in before if words[verb].text in _COPULAS), 0)
            while first and words[first - 1].noun:
                first -= 1
        free = 0 < stop - first <= _LONGEST_COMPOUND and taken.isdisjoint(range(first, stop))
        if free and words[stop - 1].key not in vague:
            found.append(_Term(first, stop, None))
            taken.update(range(first, stop))
    return found


def _nearest_opinion(
    first: int, stop: int, words: list[_Word], opinions: dict[int, Opinion]
) -> int | None:
    reachable = []
    for at in opinions:
        between = words[stop:at] if at >= stop else words[at + 1 : first]
        if len(between) > _OPINION_REACH or any(word.text in CONTRASTS for word in between):
            continue
        distance = sum(1 if word.key else _COMMA_DISTANCE for word in between)
        # In "great food and the service was slow", "slow" follows its term's verb.
        predicate = bool(between) and at >= stop and between[0].text in _COPULAS
        reachable.append((0.5 if predicate and distance < 4 else distance, at))
    return min(reachable)[1] if reachable else None
