"""`reviews.duckdb`: views over all markets, for any DuckDB client.

It is replaced, never written to, so an open client blocks no run. Each edition keeps a second
name under `databases/`, by which a run sees that a client still has it open and keeps its files.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import duckdb
import psutil

from reviews_dag.hashing import fingerprint
from reviews_dag.storage.atomic import UNFINISHED, atomic_path, remove, share_file, write_text
from reviews_dag.storage.locks import exclusive
from reviews_dag.storage.views import create_market_views
from reviews_dag.storage.workspace import Workspace


def refresh_database(workspace: Workspace) -> dict[str, set[int]]:
    """Point it at the published results; gives each market's versions that clients may read.

    Call it while holding the workspace's `publish_lock`.
    """
    folders = [workspace.market(name) for name in workspace.published_markets()]
    markets = [(folder, folder.manifest()) for folder in folders]
    versions = {manifest.market: manifest.version for _, manifest in markets}
    editions = workspace.root / "databases"
    for leftover in [*editions.glob(f"{UNFINISHED}*"), *workspace.root.glob(f"{UNFINISHED}*db")]:
        remove(leftover)
    # The times too: a market that is dropped and added again counts its versions from 1 again.
    times = [manifest.published_at for _, manifest in markets]
    edition = editions / f"{fingerprint(str(workspace.root), versions, times)}.duckdb"
    if not edition.exists():
        write_text(edition.with_suffix(".json"), json.dumps(versions))
        with atomic_path(edition) as draft, duckdb.connect(draft) as db:
            db.begin()
            create_market_views(db, markets)
            db.commit()
    if not (workspace.database.exists() and workspace.database.samefile(edition)):
        with atomic_path(workspace.database) as draft:
            share_file(edition, draft)

    in_use: dict[str, set[int]] = defaultdict(set)
    for listing in list(editions.glob("*.json")):
        file = listing.with_suffix(".duckdb")
        if file == edition or _is_open(file):
            for market, version in json.loads(listing.read_bytes()).items():
                in_use[market].add(version)
        else:
            remove(file)
            remove(listing)
    return in_use


def repair_database(workspace: Workspace) -> None:
    """Follow a move of the workspace or a dropped market without a run, if we may write there."""
    with suppress(OSError, duckdb.IOException), exclusive(workspace.publish_lock):
        refresh_database(workspace)


def _is_open(file: Path) -> bool:
    # DuckDB's lock keeps out other processes only, so a notebook that runs us needs this.
    for opened in psutil.Process().open_files():
        with suppress(OSError):
            if os.path.samestat(os.fstat(opened.fd), file.stat()):
                return True
    try:
        duckdb.connect(file).close()
    except duckdb.IOException:
        return True
    return False
