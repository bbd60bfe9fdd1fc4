"""Finds a record's fields however a file spells, nests or flattens their names."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from reviews_dag.standardize import limits
from reviews_dag.standardize.literals import unpacked

FieldPath = tuple[str, ...]
Fields = dict[str, FieldPath]

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LEVELS_NAMED = 3


class MalformedError(ValueError):
    """One record cannot be used; the message is the cause that `rejects` shows."""


@lru_cache(maxsize=2**16)
def key(name: str) -> str:
    """What "user.id", "User ID", "user/id" and "userId" have in common."""
    return _NOT_ALPHANUMERIC.sub("", name.casefold())


@lru_cache(maxsize=2**10)
def keys(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split()))


def fields_of(records: Iterable[Mapping[str, Any]]) -> Fields:
    """The path to every field of these records, by key. Of two with one key the outer wins."""
    found: Fields = {}
    level: list[tuple[FieldPath, Mapping[str, Any]]] = [((), record) for record in records]
    for _ in range(_LEVELS_NAMED):
        for parent, names in dict.fromkeys((parent, tuple(record)) for parent, record in level):
            for name in names:
                found.setdefault(key("".join(parent) + name), (*parent, name))
        level = [
            ((*parent, name), value)
            for parent, record in level
            for name, value in record.items()
            if type(value) is dict
        ]
    found.pop("", None)
    return found


def as_text(value: Any) -> str | None:
    """A scalar as text, with whole numbers free of ".0"; None for anything else."""
    if type(value) is str:
        # JSON can spell half of an emoji, which UTF-8 cannot hold.
        return value if value.isascii() else value.encode(errors="ignore").decode()
    if value is None:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0") if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if isinstance(value, list | dict | tuple) else str(value)


class Record:
    """One record, in which `record["user.id"]` is found nested, flattened or inside a literal."""

    __slots__ = ("_layout", "values")

    def __init__(self, values: Any) -> None:
        if type(values) is not dict:
            values = unpacked(values)
        self.values: dict[str, Any] = values if type(values) is dict else {}
        self._layout: _Layout | None = None

    def __getitem__(self, path: str) -> Any:
        if path in self.values:
            return self.values[path]
        if (found := (self._layout or self.layout)[path]) is None:
            return None
        name, inner = found
        return Record(self.values[name])[inner] if inner else self.values[name]

    @property
    def layout(self) -> "_Layout":
        if self._layout is None:
            self._layout = _layout_of(tuple(self.values))
        return self._layout

    def at(self, path: FieldPath) -> Any:
        """The value at a path that `fields_of` gave, spelled exactly."""
        value: Any = self.values
        for name in path:
            value = value.get(name) if type(value) is dict else None
        return value

    def text(self, *paths: str) -> str | None:
        """The first of these fields that is not blank."""
        for path in paths:
            value = self[path]
            if value is not None and (text := as_text(value)) and (text := text.strip()):
                return text
        return None

    def group(self, name: str) -> dict[str, Any]:
        """A nested object, whether it is one field or flattened into "name.x" columns."""
        if type(nested := unpacked(self[name])) is dict and nested:
            return nested
        return {field[len(name) + 1 :]: self.values[field] for field in self.layout.within(name)}

    def records(self, path: str) -> list["Record"]:
        values = unpacked(self[path])
        return [Record(value) for value in values] if isinstance(values, list) else []


class _Layout(dict[str, tuple[str, str] | None]):
    """For records with the same names, where each path starts and what remains of it."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._by_key = {key(name): name for name in reversed(names)}
        self._groups: dict[str, list[str]] = {}

    def __missing__(self, path: str) -> tuple[str, str] | None:
        outer, _, inner = path.partition(".")
        starts = [(self._by_key.get(key(path)), ""), (self._by_key.get(key(outer)), inner)]
        self[path] = next(((name, rest) for name, rest in starts if name is not None), None)
        return self[path]

    def within(self, group: str) -> list[str]:
        if group not in self._groups:
            prefixes = (f"{group.lower()}.", f"{group.lower()}/")
            self._groups[group] = [n for n in self._names if n.lower().startswith(prefixes)]
        return self._groups[group]


_layout_of = lru_cache(maxsize=2**10)(_Layout)


def flatten(name: str, value: Any) -> list[tuple[str, Any]]:
    """The scalars in a value, each under its dotted name; a list gives several with one name."""
    found: list[tuple[str, Any]] = []
    _collect(found, name, value, 0)
    return found


def _collect(found: list[tuple[str, Any]], name: str, value: Any, depth: int) -> None:
    if depth > limits.RECORD_DEPTH:
        raise MalformedError(limits.RECORD_TOO_DEEP)
    if type(value) is str and value[:1] in "[{":
        value = unpacked(value)
    if type(value) is dict:
        for child, inner in value.items():
            _collect(found, f"{name}.{child}" if name else child, inner, depth + 1)
    elif type(value) is list:
        for inner in value:
            _collect(found, name, inner, depth + 1)
    elif value is not None:
        found.append((name, value))
