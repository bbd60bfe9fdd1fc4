"""Tells which format a file's records are in."""

import importlib
import pkgutil
import re
from dataclasses import dataclass
from functools import cache

from reviews_dag.standardize import formats
from reviews_dag.standardize.fields import Fields, key
from reviews_dag.standardize.model import Format, Rank, Source
from reviews_dag.standardize.syntax.hints import Hints

_NUMBER_DATE_OR_EMAIL = re.compile(r"^[-+(]?\d[\d\s.,:/()-]*$|\d{4}-\d\d-\d\d|\w@\w")


@cache
def all_formats() -> list[Format]:
    """The `FORMATS` of every module in the formats package, in the order in which to try them."""
    found: list[Format] = []
    for module in pkgutil.iter_modules(formats.__path__, f"{formats.__name__}."):
        found += importlib.import_module(module.name).FORMATS
    return sorted(found, key=lambda format: (format.rank, -len(format.has.split()), format.name))


@dataclass(frozen=True)
class Recogniser(Hints):
    source: Source

    def recognise(self, fields: Fields) -> Format | None:
        return next((each for each in all_formats() if each.matches(fields, self.source)), None)

    def understands(self, fields: Fields) -> bool:
        return self.recognise(fields) is not None

    def names_for(self, rows: list[list[str]], separator: str) -> tuple[str, ...] | None:
        if header := self.source.options.header:
            return header if any(len(row) == len(header) for row in rows) else None
        for format in all_formats():
            if format.names_for and (names := format.names_for(rows, separator)):
                return names
        return None

    def is_data(self, row: list[str]) -> bool:
        return len(row) == 1 or any(_NUMBER_DATE_OR_EMAIL.search(cell.strip()) for cell in row)

    def quotes_are_text(self, fields: Fields) -> bool:
        format = self.recognise(fields)
        return format is not None and format.quotes_are_text

    def only_fields_read(self, fields: Fields) -> list[str] | None:
        format = self.recognise(fields)
        if format is None or not format.columns or format.rank != Rank.PORTAL:
            return None
        # A field that the first records lack is still read, under its usual name.
        names = " ".join([format.has, *format.columns.values()]).split()
        paths = [
            fields.get(key(name), (name,))
            for name in [*names, *self.source.options.columns.values()]
        ]
        return list(dict.fromkeys(path[0] for path in paths)) if max(map(len, paths)) == 1 else None
