"""Keeps one shard for each dump file, so that only new and changed files are read."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from reviews_dag.build import Build
from reviews_dag.engine.recipe import code_version
from reviews_dag.errors import UserError
from reviews_dag.standardize.discovery import DumpFile, dump_files
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.shard import FileSummary, ShardTask, shard_name, write_shard
from reviews_dag.storage.atomic import remove

OWN_PORTAL = "own"
# Below this, starting worker processes takes longer than reading the files.
_BYTES_WORTH_PROCESSES = 64 * 2**20
_MEMORY_MB_PER_WORKER = 400


@dataclass(frozen=True)
class Shard:
    portal: str
    folder: Path
    files: list[FileSummary]


def update_shards(build: Build) -> list[Shard]:
    """Reads what has no shard yet, and removes the shards of files that changed or went."""
    market, dumps = build.market, dump_files(build.market)
    tasks = [_task(build, dump) for dump in dumps]
    for stale in set(build.cache.iterdir()) - {task.folder for task in tasks}:
        remove(stale)
    sizes = {task.name: task.path.stat().st_size for task in tasks}
    due = sorted((task for task in tasks if not task.is_done), key=lambda task: -sizes[task.name])
    overlap = sum(sizes[task.name] for task in due[1:])
    settings = market.settings
    workers = max(1, min(settings.cores, settings.memory_mb // _MEMORY_MB_PER_WORKER))
    shards = replace(build.shards, settings=settings.model_copy(update={"cores": workers}))
    shards.map(write_shard, due, "reading dumps", threads=overlap < _BYTES_WORTH_PROCESSES)
    build.figure("Files read", len(due))
    build.figure("Files unchanged", len(tasks) - len(due))

    files = [task.summaries() for task in tasks]
    loose = [
        file for dump, found in zip(dumps, files, strict=True) if not dump.portal for file in found
    ]
    loose_portal = _options_name(build) or name_portal(loose)
    portals = [dump.portal or loose_portal for dump in dumps]
    if unknown := sorted(market.portals.keys() - set(portals)):
        raise UserError(
            f"The portal {unknown[0]!r} in reviews.toml has no files. Give it a path, or name it "
            f"after a sub-folder. This market has: {', '.join(sorted(set(portals))) or 'no files'}."
        )
    return [Shard(*parts) for parts in zip(portals, [t.folder for t in tasks], files, strict=True)]


def name_portal(files: list[FileSummary]) -> str:
    """The portal of loose files is the one whose formats hold most of their records."""
    records: Counter[str] = Counter()
    for file in files:
        if file.portal:
            records[file.portal] += file.records
    return max(sorted(records), key=records.__getitem__, default=OWN_PORTAL)


def _task(build: Build, dump: DumpFile) -> ShardTask:
    portal = dump.portal or _options_name(build) or ""
    options = build.market.portals.get(portal, PortalOptions())
    folder = build.cache / shard_name(dump.path, dump.name, options, code_version(build.step))
    has_spare_core = build.market.settings.cores > 1
    return ShardTask(dump.path, dump.name, options, folder, has_spare_core=has_spare_core)


def _options_name(build: Build) -> str | None:
    """The portal in reviews.toml that has neither a path nor a sub-folder: the loose files'."""
    market = build.market
    unplaced = [
        name
        for name, portal in sorted(market.portals.items())
        if portal.path is None and not (market.path and Path(market.path, name).is_dir())
    ]
    return unplaced[0] if unplaced else None
