"""A fitted model as one Arrow file. It is memory-mapped, so opening it reads almost nothing."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
from scipy import sparse

Fitted = TypeVar("Fitted")
_SPARSE_PARTS = ("data", "indices", "indptr")


def save_model(model: object, path: Path) -> None:
    """`model` is a dataclass of dataclasses, arrays and plain values. Each array becomes a column
    of a one-row table, and the rest goes into its metadata as JSON."""
    columns: dict[str, pa.Array] = {}

    def store(name: str, value: Any) -> Any:
        if is_dataclass(value):
            return {
                f.name: store(f"{name}.{f.name}", getattr(value, f.name)) for f in fields(value)
            }
        if sparse.issparse(value):
            for part in _SPARSE_PARTS:
                store(f"{name}.{part}", getattr(value, part))
            return {"sparse": value.shape}
        if isinstance(value, np.ndarray | pa.Array):
            flat = value if isinstance(value, pa.Array) else pa.array(value.ravel())
            columns[name] = pa.LargeListArray.from_arrays([0, len(flat)], flat)
            return {"dense": getattr(value, "shape", None)}
        return value

    layout = json.dumps(store("model", model))
    table = pa.table(columns, metadata={"layout": layout})
    with pa.ipc.new_file(str(path), table.schema) as file:
        file.write_table(table)


def load_model(kind: type[Fitted], path: Path) -> Fitted:
    table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()

    def values(name: str) -> pa.Array:
        return table[name].chunk(0).values

    def restore(name: str, hint: Any, stored: Any) -> Any:
        if isinstance(hint, type) and is_dataclass(hint):
            hints = get_type_hints(hint)
            return hint(**{key: restore(f"{name}.{key}", hints[key], stored[key]) for key in hints})
        if not isinstance(stored, dict):
            return tuple(stored) if isinstance(stored, list) else stored
        if "sparse" in stored:
            parts = tuple(np.asarray(values(f"{name}.{part}")) for part in _SPARSE_PARTS)
            return sparse.csr_array(parts, tuple(stored["sparse"]))
        shape = stored["dense"]
        return values(name) if shape is None else np.asarray(values(name)).reshape(shape)

    model: Fitted = restore("model", kind, json.loads(table.schema.metadata[b"layout"]))
    return model
