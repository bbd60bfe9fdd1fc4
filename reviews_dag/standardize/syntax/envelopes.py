"""Takes records out of the lists and wrappers in which APIs and exports deliver them."""

from collections.abc import Callable
from typing import Any

from reviews_dag.standardize.fields import fields_of, key, keys
from reviews_dag.standardize.syntax.batch import DictBatch, Events, Malformed, as_json
from reviews_dag.standardize.syntax.hints import Hints

WRAPPERS = keys("data businesses reviews results items records rows products ratings")
_MOST_FIELDS_IN_A_WRAPPER = 7


def batch_of(
    values: list[Any], lines: list[int], raw: Callable[[int], str], hints: Hints
) -> Events:
    """The records in parsed JSON values, each of which has a line and a raw text."""
    records, origins = [], []
    for index, value in enumerate(values):
        contents = contents_of(value, hints)
        for record in [value] if contents is None else contents:
            if type(record) is dict:
                records.append(record)
                origins.append(index)
            else:
                yield Malformed(lines[index], "not a JSON object", raw(index))

    def source(row: int) -> str:
        return raw(origins[row]) if records[row] is values[origins[row]] else as_json(records[row])

    if records:
        yield DictBatch(records, [lines[index] for index in origins], source)


def contents_of(value: Any, hints: Hints) -> list[Any] | None:
    """The records inside a list or a wrapper; None if the value is a record itself."""
    if type(value) is not dict:
        return value if type(value) is list and all(type(v) is dict for v in value) else None
    if len(value) > _MOST_FIELDS_IN_A_WRAPPER:
        return _transposed(value)
    for name, inner in value.items():
        is_wrapped = type(inner) is list and (len(value) == 1 or key(name) in WRAPPERS)
        if is_wrapped and not hints.understands(fields_of([value])):
            return contents_of(inner, hints)
    return _transposed(value)


def _transposed(columns: dict[str, Any]) -> list[Any] | None:
    """The rows of `{column: {row number: value}}`, which is how pandas writes JSON by default."""
    first = next(iter(columns.values()), None)
    if type(first) is not dict or not first or not all(map(str.isdigit, first)):
        return None
    if any(
        type(column) is not dict or column.keys() != first.keys() for column in columns.values()
    ):
        return None
    return [{name: column[row] for name, column in columns.items()} for row in first]
