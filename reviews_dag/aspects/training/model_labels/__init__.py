"""Labels that a language model gave, where no public set has any of their kind."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from reviews_dag.aspects.training.formats import parse_polarity
from reviews_dag.aspects.training.labels import (
    Label,
    LabelledSentence,
    Layer,
    find_pair,
    sentence_key,
)
from reviews_dag.aspects.training.public_sets import SERVED_CONVENTIONS, Sentences
from reviews_dag.domains import Domain

_FOLDER = Path(__file__).parent


def written_sets() -> dict[str, Sentences]:
    """Sentences that the model also wrote: a few with every layer, many with a sentiment only."""
    return {
        "model_mentions": list(_read_written("mentions.tsv", ~Layer.NOTHING)),
        **_by_domain("model_written", _read_written("sentences.tsv", Layer.NOTHING)),
    }


def judged_sets(sentences: Iterable[tuple[Domain, str]]) -> dict[str, Sentences]:
    """Those of the real sentences whose sentiment is on file. The file holds digests, no text."""
    signs = {digest: sign for sign, digest in map(str.split, _lines("real_sentences.tsv"))}
    judged = (
        LabelledSentence(
            text, domain, sentiment=parse_polarity(sign), convention=SERVED_CONVENTIONS[domain]
        )
        for domain, text in sentences
        if (sign := signs.get(sentence_digest(text)))
    )
    return _by_domain("model_judged", judged)


def sentence_digest(text: str) -> str:
    return hashlib.sha256(sentence_key(text).encode()).hexdigest()[:12]


def _lines(name: str) -> list[str]:
    lines = (_FOLDER / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _read_written(name: str, layers: Layer) -> Iterator[LabelledSentence]:
    domain: Domain = "movies"
    for line in _lines(name):
        if line.startswith("["):
            domain = cast(Domain, line.strip("[]"))
            continue
        sign, text, *quads = line.split("\t")
        labels = tuple(
            Label(*find_pair(text, term, opinion), category, parse_polarity(polarity))
            for term, opinion, category, polarity in (quad.split("|") for quad in quads)
        )
        convention = SERVED_CONVENTIONS[domain]
        yield LabelledSentence(text, domain, labels, layers, parse_polarity(sign), convention)


def _by_domain(prefix: str, sentences: Iterable[LabelledSentence]) -> dict[str, Sentences]:
    sets = defaultdict(list)
    for sentence in sentences:
        sets[f"{prefix}_{sentence.domain}"].append(sentence)
    return dict(sets)
