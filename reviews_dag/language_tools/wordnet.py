"""WordNet through NLTK's reader. Importing this module imports NLTK, which takes a second."""

import io
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from reviews_dag.errors import UserError
from reviews_dag.language_tools.locations import find_wordnet

# WordNet's 45 lexicographer files in the order of their numbers. Debian's package omits the list.
_NOUN_FILES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
_VERB_FILES = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
_LEXICOGRAPHER_FILES = (
    "adj.all",
    "adj.pert",
    "adv.all",
    *(f"noun.{name}" for name in _NOUN_FILES.split()),
    *(f"verb.{name}" for name in _VERB_FILES.split()),
    "adj.ppl",
)


class EnglishWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """Reads any copy of the English database, whether or not NLTK packaged it."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            lines = (f"{number} {name} 0\n" for number, name in enumerate(_LEXICOGRAPHER_FILES))
            return io.StringIO("".join(lines))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need the mapping between versions, which takes seconds."""


def load_wordnet() -> EnglishWordNet:
    """NLTK's reader, with `synsets`, `morphy` and the rest."""
    path = find_wordnet()
    if path is None:
        raise UserError("This needs WordNet. Get it with `reviews-dag setup`.")
    return _load(path)


@cache
def _load(path: Path) -> EnglishWordNet:
    # NLTK reads only below the folders on its data path.
    nltk.data.path.append(str(path.parents[1]))
    if path.is_dir():
        root = nltk.data.FileSystemPathPointer(str(path))
    else:
        root = nltk.data.ZipFilePathPointer(str(path), "wordnet/")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishWordNet(root, None)
