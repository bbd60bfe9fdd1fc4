"""Finds a market's dump files and the portal that each belongs to."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.storage.workspace import is_workspace

_NEVER_DUMPS = {"__macosx", "thumbs.db", "desktop.ini"}
IN_TRANSFER = (".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp")


@dataclass(frozen=True)
class DumpFile:
    """`name` is relative to the folder that the user named, so that moving it changes nothing."""

    path: Path
    name: str
    portal: str | None


def dump_files(market: Market) -> list[DumpFile]:
    """Every file of the market, in a fixed order. `portal` is None where the format names it."""
    roots = [(name, portal.path) for name, portal in sorted(market.portals.items())]
    found: dict[Path, DumpFile] = {}
    for portal, location in [*roots, (None, market.path)]:
        if location is None:
            continue
        root = Path(location)
        for path in [root] if root.is_file() else _files_under(root, set()):
            parts = (path.name,) if path == root else path.relative_to(root).parts
            folder = printable(parts[0]) if len(parts) > 1 else None
            name = printable("/".join(parts if portal is None else (portal, *parts)))
            found.setdefault(path, DumpFile(path, name, portal or folder))
    return list(found.values())


def is_clutter(name: str) -> bool:
    """Whether a file or folder is an operating system's or an editor's, and never a dump."""
    name = name.lower()
    return name.startswith((".", "~$")) or name.endswith(".toml") or name in _NEVER_DUMPS


def printable(file_name: str) -> str:
    """A file's name as valid Unicode, which file systems and archives do not promise."""
    return os.fsencode(file_name).decode(errors="backslashreplace")


def _files_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if not folder.is_dir() or folder.resolve() in visited or is_workspace(folder):
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise UserError(f"{folder} cannot be read: {error.strerror}.") from error
    for path in entries:
        if is_clutter(path.name) or path.name.lower().endswith(IN_TRANSFER):
            continue
        if path.is_file():
            yield path
        else:
            yield from _files_under(path, visited | {folder.resolve()})
