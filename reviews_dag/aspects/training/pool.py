"""Pools the label sets for training, without any sentence that is in any test set."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reviews_dag.aspects.training.labels import Label, LabelledSentence, Layer, Span
from reviews_dag.aspects.training.model_labels import written_sets
from reviews_dag.aspects.training.public_sets import PUBLIC_SETS, Sentences

_ASTE_OF = {"semeval14_restaurants": "aste_14res", "semeval14_laptops": "aste_14lap"}


@dataclass(frozen=True)
class Pool:
    """Sentences by the name of their set."""

    train: dict[str, Sentences]
    development: dict[str, Sentences]
    test: dict[str, Sentences]

    @property
    def held_out_keys(self) -> set[str]:
        """No step may learn from a text whose `sentence_key` is among these."""
        return _keys([*self.development.values(), *self.test.values()])

    @property
    def digest(self) -> str:
        """Names the training sentences, to tie a model to what it learned from."""
        return hashlib.sha256("\n".join(sorted(_keys(self.train.values()))).encode()).hexdigest()

    def adding(self, sets: dict[str, Sentences], development_percent: int) -> "Pool":
        """With these sets too, less their test sentences and a share for development."""
        pool = Pool(dict(self.train), dict(self.development), self.test)
        test_keys = _keys(self.test.values())
        for name, sentences in sets.items():
            pool.train[name], pool.development[name] = [], []
            for sentence in sentences:
                if sentence.is_labelled and (key := sentence.key) not in test_keys:
                    # By key, so that a sentence which several sets share falls on one side.
                    is_held_out = zlib.crc32(key.encode()) % 100 < development_percent
                    (pool.development if is_held_out else pool.train)[name].append(sentence)
        return pool


def pool_labels(folder: Path, development_percent: int) -> Pool:
    test = {name: source.read(folder, source.test) for name, source in PUBLIC_SETS.items()}
    labelled = {name: source.read(folder, source.train) for name, source in PUBLIC_SETS.items()}
    pool = Pool({}, {}, test).adding(labelled | written_sets(), development_percent)
    for name, aste in _ASTE_OF.items():
        pool.train[name] = list(_with_opinions(pool.train[name], pool.train.pop(aste)))
    return pool


def _keys(sets: Iterable[Sentences]) -> set[str]:
    return {sentence.key for sentences in sets for sentence in sentences}


def _with_opinions(sentences: Sentences, triplets: Sentences) -> Iterator[LabelledSentence]:
    """Adds ASTE's opinion terms to the SemEval-14 sentences that it was made from.

    ASTE alone would teach that every term has an opinion, since it drops those that have none.
    """
    by_key = {sentence.key: sentence for sentence in triplets}
    for sentence in sentences:
        terms = [label for label in sentence.labels if label.term]
        if twin := by_key.get(sentence.key):
            added = tuple(
                Label(
                    _moved(label.term, twin.text, sentence.text),
                    _moved(label.opinion, twin.text, sentence.text),
                    polarity=label.polarity,
                )
                for label in twin.labels
            )
            labels = (*added, *sentence.labels)
            yield replace(sentence, labels=labels, layers=sentence.layers | Layer.OPINIONS)
        elif terms and all(term.polarity == "neutral" for term in terms):
            yield replace(sentence, layers=sentence.layers | Layer.OPINIONS)
        else:
            yield sentence


def _moved(span: Span | None, source: str, target: str) -> Span | None:
    """The same letters and digits in another tokenization of the text."""
    if span is None:
        return None
    character = re.compile("[A-Za-z0-9]")
    first, end = (len(character.findall(source, 0, offset)) for offset in span)
    found = list(character.finditer(target))[first:end]
    return (found[0].start(), found[-1].end()) if found else None
