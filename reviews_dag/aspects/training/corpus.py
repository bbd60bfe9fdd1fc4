"""The unlabelled sentences on which the student imitates the teacher."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reviews_dag.aspects.neural.words import Indices, Words, split_words
from reviews_dag.aspects.sentences import LONGEST_SENTENCE
from reviews_dag.aspects.training.labels import sentence_key
from reviews_dag.aspects.training.pool import Pool
from reviews_dag.domains import DOMAINS, Domain

# The teacher is at its best on the sentences whose labels it saw.
_LABELLED_REPEATS = 6
_OTHER_DOMAIN_SHARE = 0.05
_PLAIN_STYLE_SHARE = 0.08
_NEGATION = re.compile(r"(?<=\w)(n['’]t)\b")


class Corpus(NamedTuple):
    """For each sentence: its words, its domain's index, and how often an epoch shows it."""

    words: Words
    domains: Indices
    repeats: Indices


def admitted(pool: Pool, unlabelled: Iterable[tuple[Domain, str]]) -> Iterator[tuple[Domain, str]]:
    """Each sentence once, unless it is labelled or held out."""
    seen = pool.held_out_keys | {s.key for sentences in pool.train.values() for s in sentences}
    for domain, text in unlabelled:
        if len(text) <= LONGEST_SENTENCE and (key := sentence_key(text)) not in seen:
            seen.add(key)
            yield domain, text


def build_corpus(pool: Pool, unlabelled: Iterable[tuple[Domain, str]], seed: int) -> Corpus:
    labelled = dict.fromkeys((s.domain, s.text) for group in pool.train.values() for s in group)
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
    return Corpus(split_words(texts), domains, np.where(is_labelled, _LABELLED_REPEATS, 1))
