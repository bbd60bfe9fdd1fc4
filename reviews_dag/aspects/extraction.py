"""What every extractor takes and returns."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import pyarrow as pa

from reviews_dag.domains import Domain

Polarity = Literal["negative", "neutral", "positive"]
POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive")

# `text_index` is the position of a text in its batch. Offsets count characters (code points)
# from the start of that text and are end-exclusive, so `text[start:end]` is the span.
SENTENCE_SCHEMA = pa.schema(
    [
        ("text_index", pa.int32()),
        ("sentence_index", pa.int32()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("sentiment", pa.string()),
        ("score", pa.float32()),  # From -1 to 1.
    ]
)
MENTION_SCHEMA = pa.schema(
    [
        ("text_index", pa.int32()),
        ("sentence_index", pa.int32()),
        ("kind", pa.string()),  # "aspect" or "context".
        ("start", pa.int32()),  # Null, like `end` and `term`, for an implicit aspect.
        ("end", pa.int32()),
        ("term", pa.string()),  # As written in the text.
        ("category", pa.string()),  # One of the domain's, see `categories`.
        ("polarity", pa.string()),
        ("opinion", pa.string()),  # Null, like its offsets, if no words carry the opinion.
        ("opinion_start", pa.int32()),
        ("opinion_end", pa.int32()),
    ]
)


class Extraction(NamedTuple):
    """The sentences and mentions of a batch of texts, both ordered by text, then by sentence."""

    sentences: pa.Table
    mentions: pa.Table


class Extractor(Protocol):
    """Finds sentences and mentions in English text.

    An extractor travels to worker processes, so it holds only paths and settings and loads its
    model on first use.
    """

    @property
    def fingerprint(self) -> str:
        """Changes whenever the results could change; cached results are filed under it."""

    def extract(self, texts: Sequence[str], domain: Domain) -> Extraction:
        """Analyse raw texts of any length. A text's result must not depend on its batch."""
