"""The linguistic building blocks of sentences: tags on tokens, and relations between them."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from reviews_dag.progress import track
from reviews_dag.studies.rules.semantics import coreferences, semantic_roles

if TYPE_CHECKING:
    from spacy.language import Language

    from reviews_dag.language_tools.wordnet import EnglishWordNet

WORD = re.compile(r"\w+(?:['’]\w+)?|[^\w\s]")

_TOKENS = pa.schema(
    [
        ("sentence", pa.int64()),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("word", pa.string()),
        ("pos", pa.string()),
        ("synset", pa.string()),
    ]
)
_RELATIONS = pa.schema([("token", pa.int64()), ("label", pa.string()), ("other", pa.int64())])
_WORDNET_CLASSES = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class Blocks(NamedTuple):
    """Tokens in reading order, and rows that say "`token` is `label` of `other`" by row number.

    Proximity is left out, as it follows from the order.
    """

    tokens: pa.Table
    relations: pa.Table


def split_words(sentences: Sequence[str]) -> Blocks:
    """The blocks that need no parser: words and their order."""
    tokens = [
        (number, *match.span(), match[0].lower(), None, None)
        for number, sentence in enumerate(sentences)
        for match in WORD.finditer(sentence)
    ]
    return Blocks(_table(tokens, _TOKENS), _table([], _RELATIONS))


def parse(sentences: Sequence[str], parser: "Language", wordnet: "EnglishWordNet | None") -> Blocks:
    """Words, parts of speech, dependencies, roles, coreferences and, with WordNet, synsets."""
    synset_of = _first_sense(wordnet)
    tokens: list[tuple[object, ...]] = []
    relations: list[tuple[object, ...]] = []
    parsed = track(parser.pipe(sentences, batch_size=128), "Parsing", len(sentences))
    for number, sentence in enumerate(parsed):
        rows = {}
        for token in sentence:
            if not token.is_space:
                rows[token.i] = len(tokens)
                span = token.idx, token.idx + len(token)
                synset = synset_of(token.lemma_.lower(), token.pos_)
                tokens.append((number, *span, token.lower_, token.tag_, synset))
        links = [
            *((token, f"dep:{token.dep_}", token.head) for token in sentence),
            *((token, f"role:{role}", other) for token, role, other in semantic_roles(sentence)),
            *((token, "coref:mention", other) for token, other in coreferences(sentence)),
        ]
        relations.extend(
            (rows[token.i], label, rows[other.i])
            for token, label, other in links
            if token.i != other.i and token.i in rows and other.i in rows
        )
    return Blocks(_table(tokens, _TOKENS), _table(relations, _RELATIONS))


def _first_sense(wordnet: "EnglishWordNet | None") -> Callable[[str, str], str | None]:
    @cache
    def synset_of(lemma: str, word_class: str) -> str | None:
        if wordnet is None or word_class not in _WORDNET_CLASSES:
            return None
        senses = wordnet.synsets(lemma, _WORDNET_CLASSES[word_class])
        return senses[0].name() if senses else None

    return synset_of


def _table(rows: Sequence[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table([[row[index] for row in rows] for index in range(len(schema))], schema=schema)
