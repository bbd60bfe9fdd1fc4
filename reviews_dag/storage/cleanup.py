"""Removes what no reader needs any more. Call it only while holding the market's lock."""

from collections.abc import Collection
from pathlib import Path

from reviews_dag.storage.atomic import UNFINISHED, remove
from reviews_dag.storage.leases import retire_if_unread, version_file
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.workspace import MarketFolder


def remove_unfinished(folder: MarketFolder) -> None:
    """Clear away what a killed run left half written."""
    remove(folder.scratch)
    for path in list(folder.path.rglob(f"{UNFINISHED}*")):
        if not path.is_relative_to(folder.edits):
            remove(path)


def remove_old_versions(folder: MarketFolder, in_use: Collection[int]) -> None:
    """Keep the versions in use or on lease, and the results that they name."""
    versions = version_file(folder, 0).parent
    for file in versions.glob("[0-9]*.json"):
        if int(file.stem) not in in_use:
            retire_if_unread(file)
    remove_unpublished(folder)


def remove_unpublished(folder: MarketFolder, step: str = "*", but: Path | None = None) -> None:
    """Drop results that no version names, such as those of a run that failed further on."""
    versions = version_file(folder, 0).parent
    needed = {
        folder.path / result.folder
        for file in versions.glob("[0-9]*.json")
        for result in Manifest.model_validate_json(file.read_bytes()).steps.values()
    }
    for result in set(folder.path.glob(f"store/{step}/*")) - needed - {but}:
        # Renamed first: a half-deleted result must not be mistaken for a finished one.
        remove(result.rename(result.with_name(UNFINISHED + result.name)))
