"""DuckDB connections, and views over the Parquet files that results name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import duckdb

from reviews_dag.settings import Settings
from reviews_dag.sql import identifier, literal, parquet_scan
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.workspace import MarketFolder


def connect(settings: Settings, spill_folder: Path | None = None) -> duckdb.DuckDBPyConnection:
    """An in-memory database that keeps to the settings and never downloads an extension."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "threads": settings.cores,
        "autoinstall_known_extensions": False,
        "enable_external_file_cache": False,
        "temp_directory": str(spill_folder or ""),
    }
    if spill_folder is not None:
        config["memory_limit"] = f"{settings.memory_mb}MB"
    db = duckdb.connect(config=config)
    db.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return db


def table_files(
    folder: MarketFolder, manifest: Manifest, only: Collection[str] | None = None
) -> dict[str, list[Path]]:
    """The files of each table. A part's files also count towards the table it is part of."""
    files: dict[str, list[Path]] = defaultdict(list)
    for name, result in manifest.producers().items():
        output = result.outputs[name]
        if output.rows is None or (only is not None and name not in only):
            continue
        paths = [folder.path / result.folder / name / file for file in output.files]
        for table in {name, output.part_of or name}:
            files[table] += paths
    return dict(files)


def create_view(db: duckdb.DuckDBPyConnection, name: str, files: Iterable[Path]) -> None:
    db.execute(f"CREATE OR REPLACE VIEW {identifier(name)} AS FROM {parquet_scan(files)}")


def create_market_views(
    db: duckdb.DuckDBPyConnection, markets: Iterable[tuple[MarketFolder, Manifest]]
) -> None:
    """The tables as users see them: over all the markets, with a `market` column."""
    selects: dict[str, list[str]] = defaultdict(list)
    for folder, manifest in markets:
        for table, files in table_files(folder, manifest).items():
            selects[table].append(
                f"SELECT {literal(folder.name)} AS market, * FROM {parquet_scan(files)}"
            )
    for table, parts in selects.items():
        union = " UNION ALL BY NAME ".join(parts)
        db.execute(f"CREATE VIEW {identifier(table)} AS {union}")
