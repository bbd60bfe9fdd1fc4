"""Reads a user's aspect labels: a simple table, SemEval XML or ASTE triplets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from reviews_dag.aspects.categories import ASPECT_CATEGORIES
from reviews_dag.aspects.training.category_names import with_our_categories
from reviews_dag.aspects.training.formats import parse_polarity, read_semeval, read_triplets
from reviews_dag.aspects.training.labels import (
    Label,
    LabelledSentence,
    Layer,
    find_pair,
    nearest,
    occurrences,
)
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.standardize.user_table import read_user_table

_LINE = "line in file"
_SPELLINGS = {
    "text": ("text", "sentence", "review"),
    "term": ("term", "aspect_term", "target", "aspect"),
    "opinion": ("opinion", "opinion_term"),
    "category": ("category", "aspect_category"),
    "polarity": ("polarity", "sentiment", "label"),
    "start": ("start", "from"),
}


def read_labels(path: Path, domain: Domain) -> list[LabelledSentence]:
    """The format is told from the content.

    A table has a row for each mention, with the columns `text` and `term`, and if wanted
    `polarity`, `opinion`, `category` and `start` (where the term occurs more than once).
    A row with nothing but its text says that the text has no mention.
    """
    with path.open("rb") as file:
        first_line = file.read(65_536).lstrip(b"\xef\xbb\xbf \t\r\n").split(b"\n")[0]
    if not first_line.startswith(b"<") and b"####" not in first_line:
        return list(_read_table(path, domain))
    try:
        if first_line.startswith(b"<"):
            with path.open("rb") as file:
                sentences = list(chain.from_iterable(read_semeval(file, domain)))
        else:
            sentences = list(read_triplets(path.read_text("utf-8-sig").split("\n"), domain))
    except (UserError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: {error}.") from None
    if not sentences:
        raise UserError(f"{path} has no <sentence> with a <text>, as SemEval's XML has.")
    return [with_our_categories(sentence) for sentence in sentences]


def _read_table(path: Path, domain: Domain) -> Iterator[LabelledSentence]:
    table = read_user_table(path, line_column=_LINE)
    columns = {
        field: next((name for name in names if name in table.column_names), None)
        for field, names in _SPELLINGS.items()
    }
    if not (columns["text"] and (columns["term"] or columns["category"])):
        found = ", ".join(name for name in table.column_names if name != _LINE)
        raise UserError(f"{path} needs the columns text and term. Its columns are: {found[:300]}.")

    polarities = table[columns["polarity"]].drop_null().to_pylist() if columns["polarity"] else []
    if set(polarities) == {"0", "1"}:
        raise UserError(f"{path}: 0 could mean negative or neutral. Write the polarities as words.")

    labels: dict[str, list[Label]] = defaultdict(list)
    for row in table.to_pylist():
        cells = {field: row.get(column) or "" for field, column in columns.items()}
        try:
            if any(cells.values()):
                of_text = labels[cells["text"]]
                of_text.append(_label(cells, domain, of_text))
        except UserError as error:
            raise UserError(f"{path}, line {row[_LINE]}: {error}.") from None

    everything = list(chain.from_iterable(labels.values()))
    used = Layer.NOTHING
    for layer, field in (
        (Layer.TERMS, "term"),
        (Layer.OPINIONS, "opinion"),
        (Layer.CATEGORIES, "category"),
    ):
        if any(getattr(label, field) for label in everything):
            used |= layer
    for text, of_text in labels.items():
        sentence = LabelledSentence(text, domain, tuple(filter(any, of_text)), used)
        if not all(label.category for label in sentence.labels):
            sentence = replace(sentence, layers=used & ~Layer.CATEGORIES)
        yield sentence


def _label(cells: dict[str, str], domain: Domain, earlier: list[Label]) -> Label:
    text, category = cells["text"], " ".join(cells["category"].lower().replace("_", " ").split())
    if not text:
        raise UserError("the text is missing")
    if category and category not in ASPECT_CATEGORIES[domain]:
        known = ", ".join(ASPECT_CATEGORIES[domain])
        raise UserError(f"{cells['category']!r} is no category of {domain}: use one of {known}")
    if cells["start"] and not cells["start"].isdecimal():
        raise UserError(f"the start {cells['start']!r} is not a whole number")
    term, opinion = (
        "" if cells[name].lower() == "null" else cells[name] for name in ("term", "opinion")
    )
    for phrase in (term, opinion):
        if phrase and not occurrences(text, phrase):
            raise UserError(f"{phrase!r} does not occur in its text as whole words")

    term_span, opinion_span = find_pair(text, term, opinion)
    if term and cells["start"]:
        term_span = nearest(occurrences(text, term), int(cells["start"]))
        opinion_span = nearest(occurrences(text, opinion), int(cells["start"]))
    elif not opinion:
        # A term that comes again on another row, with nothing to place it by, is its next one.
        taken = {label.term for label in earlier}
        term_span = next((at for at in occurrences(text, term) if at not in taken), term_span)
    return Label(term_span, opinion_span, category or None, parse_polarity(cells["polarity"]))
