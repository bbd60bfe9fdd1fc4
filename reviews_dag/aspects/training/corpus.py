"""The sentences on which the student imitates the teacher."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reviews_dag.aspects.neural.words import Indices, Words, split_words
from reviews_dag.aspects.sentences import LONGEST_SENTENCE
from reviews_dag.aspects.training.labels import LabelledSentence, sentence_key
from reviews_dag.aspects.training.pool import Pool
from reviews_dag.aspects.training.public_sets import follows_served_convention
from reviews_dag.domains import DOMAINS, Domain

# How often an epoch shows a labelled sentence: more where there are no real reviews, and most
# for the few that have every kind of label.
_REPEATS_BY_DOMAIN: dict[Domain, int] = {"laptops": 3, "movies": 4, "beauty": 2, "hotels": 2}
_REPEATS_BY_SET = {
    "semeval14_restaurants": 10,
    "semeval14_laptops": 10,
    "model_mentions": 10,
    "model_judged_restaurants": 3,
}
_OTHER_DOMAIN_SHARE = 0.05
_PLAIN_STYLE_SHARE = 0.08
_NEGATION = re.compile(r"(?<=\w)(n['’]t)\b")


class Corpus(NamedTuple):
    """For each sentence: its words, its domain's index, and how often an epoch shows it.
    The first sentences are `labelled`."""

    words: Words
    domains: Indices
    repeats: Indices
    labelled: list[LabelledSentence]


def admitted(pool: Pool, unlabelled: Iterable[tuple[Domain, str]]) -> Iterator[tuple[Domain, str]]:
    """Each sentence once, unless it is labelled or held out."""
    seen = pool.held_out_keys | {s.key for sentences in pool.train.values() for s in sentences}
    for domain, text in unlabelled:
        if len(text) <= LONGEST_SENTENCE and (key := sentence_key(text)) not in seen:
            seen.add(key)
            yield domain, text


def build_corpus(pool: Pool, unlabelled: Iterable[tuple[Domain, str]], seed: int) -> Corpus:
    labelled: dict[tuple[Domain, str], LabelledSentence] = {}
    labelled_repeats: dict[tuple[Domain, str], int] = {}
    for name, sentences in pool.train.items():
        for sentence in sentences:
            copy = sentence.domain, sentence.text
            # Labels under another convention reach the student only through the teacher.
            is_served = follows_served_convention(sentence)
            labelled.setdefault(
                copy, sentence if is_served else LabelledSentence(sentence.text, sentence.domain)
            )
            usual = _REPEATS_BY_DOMAIN.get(sentence.domain, 1)
            labelled_repeats.setdefault(copy, _REPEATS_BY_SET.get(name, usual))
    rows = [*labelled, *admitted(pool, unlabelled)]
    is_labelled = np.arange(len(rows)) < len(labelled)
    random = np.random.default_rng(seed)

    domains = np.array([DOMAINS.index(domain) for domain, _ in rows])
    # Users will run one domain's model on another's text.
    moved = ~is_labelled & (random.random(len(rows)) < _OTHER_DOMAIN_SHARE)
    domains[moved] = random.integers(len(DOMAINS), size=moved.sum())
    texts = [text for _, text in rows]
    # Research corpora come in lower case, with "didn't" as "did n't".
    for row in np.flatnonzero(~is_labelled & (random.random(len(rows)) < _PLAIN_STYLE_SHARE)):
        texts[row] = _NEGATION.sub(r" \1", texts[row][:1] + texts[row][1:].lower())
    repeats = np.ones(len(rows), np.int64)
    repeats[is_labelled] = list(labelled_repeats.values())
    return Corpus(split_words(texts), domains, repeats, list(labelled.values()))
