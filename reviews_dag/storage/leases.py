"""Keeps a version's files in place for as long as any process reads them.

A lease is a shared lock on the version's copy of the manifest, so it ends with its process.
"""

from pathlib import Path
from typing import IO

import portalocker

from reviews_dag.storage.locks import try_exclusive
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.workspace import MarketFolder


def version_file(folder: MarketFolder, version: int) -> Path:
    return folder.path / "versions" / f"{version}.json"


def lease_latest(folder: MarketFolder) -> tuple[Manifest, IO[bytes]]:
    """The published manifest, and a handle that protects its files until it is closed."""
    while True:
        manifest = folder.manifest()
        file = version_file(folder, manifest.version)
        try:
            handle = file.open("rb")
        except FileNotFoundError:
            if folder.manifest().version == manifest.version:
                raise
            continue
        portalocker.lock(handle, portalocker.LockFlags.SHARED)
        if file.exists():
            return manifest, handle
        handle.close()


def retire_if_unread(file: Path) -> None:
    """Delete a version file unless a reader holds it."""
    with file.open("rb+") as handle:
        if try_exclusive(handle):
            file.unlink()
