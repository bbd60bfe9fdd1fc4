"""Finds a record's fields however a file spells, nests or flattens their names."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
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
    if isinstance(value, str):
        # JSON can spell half of an emoji, which UTF-8 cannot hold.
        return value if value.isascii() else value.encode(errors="ignore").decode()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0") if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is None or isinstance(value, list | dict | tuple) else str(value)


class Record:
    """One record, in which `record["user.id"]` is found nested, flattened or inside a literal."""

    __slots__ = ("_by_key", "values")

    def __init__(self, values: Any) -> None:
        values = unpacked(values)
        self.values: dict[str, Any] = values if isinstance(values, dict) else {}
        self._by_key: dict[str, Any] | None = None

    def __getitem__(self, path: str) -> Any:
        if path in self.values:
            return self.values[path]
        outer, _, inner = path.partition(".")
        if inner and type(nested := self.values.get(outer)) is dict and inner in nested:
            return nested[inner]
        if self._by_key is None:
            self._by_key = {key(name): value for name, value in reversed(self.values.items())}
        if not inner or key(path) in self._by_key:
            return self._by_key.get(key(path))
        return Record(self._by_key.get(key(outer)))[inner]

    def at(self, path: FieldPath) -> Any:
        """The value at a path that `fields_of` gave, spelled exactly."""
        value: Any = self.values
        for name in path:
            value = value.get(name) if type(value) is dict else None
        return value

    def text(self, *paths: str) -> str | None:
        """The first of these fields that is not blank."""
        for path in paths:
            if (text := as_text(self[path])) and (text := text.strip()):
                return text
        return None

    def group(self, name: str) -> dict[str, Any]:
        """A nested object, whether it is one field or flattened into "name.x" columns."""
        if nested := Record(self[name]).values:
            return nested
        prefixes = (f"{name.lower()}.", f"{name.lower()}/")
        return {
            field[len(name) + 1 :]: value
            for field, value in self.values.items()
            if field.lower().startswith(prefixes)
        }

    def records(self, path: str) -> list["Record"]:
        values = unpacked(self[path])
        return [Record(value) for value in values] if isinstance(values, list) else []


def flatten(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The scalars in a value, each under its dotted name; a list gives several with one name."""
    if depth > limits.RECORD_DEPTH:
        raise MalformedError(limits.RECORD_TOO_DEEP)
    value = unpacked(value)
    if isinstance(value, dict):
        for child, inner in value.items():
            yield from flatten(f"{name}.{child}" if name else child, inner, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from flatten(name, inner, depth + 1)
    elif value is not None:
        yield name, value
