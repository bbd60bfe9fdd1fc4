"""Short, stable hashes of options, files, folders and names."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel


def fingerprint(*parts: object) -> str:
    """A hash of JSON-like data, in which a `Path` stands for its contents and not its name."""
    text = json.dumps(parts, sort_keys=True, default=_as_json)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def user_id_from_name(name: str) -> str:
    """The id under which the reviews of someone known only by name are stored."""
    return hashlib.sha256(name.strip().encode()).hexdigest()[:16]


def files_under(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


def _as_json(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, set | frozenset):
        return sorted(value)
    if not isinstance(value, Path):
        return str(value)
    if value.is_dir():
        return {file.relative_to(value).as_posix(): file for file in files_under(value)} or None
    if not value.exists():
        return None
    with value.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()
