"""Runs an extractor on the texts that it can read."""

from collections.abc import Sequence

import pyarrow as pa

from reviews_dag.aspects.extraction import Extraction, Extractor
from reviews_dag.aspects.language import ENGLISH, detect_language
from reviews_dag.domains import Domain


def extract_english(
    extractor: Extractor, texts: Sequence[str], domain: Domain
) -> tuple[list[str], Extraction]:
    """Each text's language, and the extraction, in which other languages have no rows."""
    languages = [detect_language(text) for text in texts]
    readable = [
        index for index, text in enumerate(texts) if languages[index] == ENGLISH and text.strip()
    ]
    positions = pa.array(readable, pa.int32())
    sentences, mentions = (
        table.set_column(0, "text_index", positions.take(table["text_index"]))
        for table in extractor.extract([texts[index] for index in readable], domain)
    )
    return languages, Extraction(sentences, mentions)
