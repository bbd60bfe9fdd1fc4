"""spaCy's small English pipeline."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reviews_dag.errors import UserError
from reviews_dag.language_tools.locations import find_parser

if TYPE_CHECKING:
    from spacy.language import Language


def load_parser() -> "Language":
    """The pipeline with tags, lemmas and dependencies, without named entities."""
    folder = find_parser()
    if folder is None:
        raise UserError("This needs the dependency parser. Get it with `reviews-dag setup`.")
    return _load(folder)


@cache
def _load(folder: Path) -> "Language":
    import spacy

    return spacy.load(folder, exclude=["ner", "senter"])
