"""The user's own vocabulary rows, which win over the built-in and the grown ones."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar, get_args

from reviews_dag.aspects.categories import MISCELLANEOUS
from reviews_dag.aspects.terms import TermKey, term_key
from reviews_dag.aspects.vocabulary import Aspect, Control, Kind, Vocabulary
from reviews_dag.errors import UserError
from reviews_dag.spreadsheets import unguard

Choice = TypeVar("Choice")

EDIT_COLUMNS = ("kind", "aspect", "category", "controlled_by", "keep", "terms")
TERM_SEPARATOR = re.compile(r"[;,|\n]")

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_CONTROLS: dict[str, Control] = {control: control for control in get_args(Control)}
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1"), True)
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0"), False)


@dataclass(frozen=True)
class Edit:
    """One row of the user's file. What it leaves blank stays as it was."""

    name: str
    kind: Kind | None = None
    category: str | None = None
    controlled_by: Control | None = None
    terms: tuple[str, ...] = ()
    keep: bool = True


def read_edits(path: Path) -> list[Edit]:
    from reviews_dag.standardize.user_table import read_user_table

    table = read_user_table(path)
    table = table.rename_columns([re.sub(r"[\s-]+", "_", name) for name in table.column_names])
    unknown = [name for name in table.column_names if name not in EDIT_COLUMNS]
    if unknown or "aspect" not in table.column_names:
        problem = f"an unknown column {unknown[0]!r}" if unknown else "no column 'aspect'"
        raise UserError(f"{path} has {problem}. Its columns are {', '.join(EDIT_COLUMNS)}.")
    try:
        return [_parse_row(row) for row in table.to_pylist()]
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def apply_edits(vocabulary: Vocabulary, edits: Iterable[Edit]) -> Vocabulary:
    """A row adds, replaces or removes the aspect of its name, and takes its terms from others."""
    known = {(aspect.kind, term_key(aspect.name)): aspect for aspect in vocabulary.aspects}
    edited: dict[tuple[Kind, TermKey], Aspect | None] = {}
    # Each term's owner goes by the key of its name, since a row may spell a name in its own way.
    claimed: dict[tuple[Kind, TermKey], TermKey] = {}
    names: dict[TermKey, str] = {}
    bare_additions: list[tuple[Kind, TermKey]] = []
    for edit in edits:
        key = term_key(edit.name)
        only_a_context = ("context", key) in known and ("aspect", key) not in known
        kind = edit.kind or ("context" if only_a_context else "aspect")
        if (kind, key) in edited:
            raise UserError(f"The vocabulary file has two rows for {edit.name!r}. Keep one.")
        edited[kind, key] = _edited(edit, kind, known.get((kind, key))) if edit.keep else None
        names[key] = edit.name
        if edit.keep and not edit.terms and (kind, key) not in known:
            bare_additions.append((kind, key))
        for term in edit.terms if edit.keep else ():
            if (other := claimed.setdefault((kind, term_key(term)), key)) != key:
                raise UserError(
                    f"The vocabulary file lists {term!r} under both {names[other]!r} and "
                    f"{edit.name!r}. Remove it from one of them."
                )
    # A new aspect without terms has only its name to be found by, so it takes that from any row.
    claimed |= {(kind, key): key for kind, key in bare_additions}
    for aspect in filter(None, edited.values()):
        for term in aspect.terms:
            claimed.setdefault((aspect.kind, term_key(term)), term_key(aspect.name))

    result = []
    for aspect in filter(None, (known | edited).values()):
        key = term_key(aspect.name)
        terms = tuple(
            term
            for term in aspect.all_terms
            if claimed.get((aspect.kind, term_key(term)), key) == key
        )
        if terms:
            result.append(replace(aspect, terms=terms, varieties=()))
    return Vocabulary(tuple(result))


def _edited(edit: Edit, kind: Kind, before: Aspect | None) -> Aspect:
    if before is None:
        control: Control = "neither" if kind == "context" else "both"
        before = Aspect(kind, edit.name, MISCELLANEOUS, control, (edit.name,), origin="user")
    after = replace(
        before,
        category=edit.category or before.category,
        controlled_by=edit.controlled_by or before.controlled_by,
        terms=edit.terms or before.all_terms,
        varieties=(),
    )
    unchanged = after == replace(before, terms=before.all_terms, varieties=())
    return after if unchanged else replace(after, origin="user")


def _parse_row(row: Mapping[str, str | None]) -> Edit:
    cells = {column: unguard(row.get(column) or "").strip() for column in EDIT_COLUMNS}
    if not term_key(cells["aspect"]):
        filled = ", ".join(filter(None, cells.values()))
        raise UserError(f"the row {filled[:80]!r} names no aspect.")

    def choice(column: str, allowed: Mapping[str, Choice]) -> Choice | None:
        if cells[column] and cells[column].lower() not in allowed:
            raise UserError(
                f"{cells['aspect']!r} has {column} {cells[column]!r}. "
                f"Use one of {', '.join(allowed)}."
            )
        return allowed.get(cells[column].lower())

    terms = (" ".join(term.lower().split()) for term in TERM_SEPARATOR.split(cells["terms"]))
    return Edit(
        name=" ".join(cells["aspect"].split()),
        kind=choice("kind", _KINDS),
        category=" ".join(cells["category"].lower().split()) or None,
        controlled_by=choice("controlled_by", _CONTROLS),
        terms=tuple(dict.fromkeys(term for term in terms if term_key(term))),
        keep=choice("keep", _YES_OR_NO) is not False,
    )
