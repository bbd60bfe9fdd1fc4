"""Tells a dump that has finished arriving from one that is still being written."""

import os
from pathlib import Path

from pydantic import BaseModel

from reviews_dag.config import Market
from reviews_dag.hashing import fingerprint
from reviews_dag.remote import list_remote
from reviews_dag.sources import is_remote
from reviews_dag.standardize.discovery import IN_TRANSFER, dump_files, is_clutter
from reviews_dag.storage.workspace import is_workspace


class Sighting(BaseModel):
    """The state in which a market's dumps were last seen, since when, and whether it was run."""

    listing: str
    since: float
    requested: bool = False


def listing_of(market: Market) -> str:
    """A hash that changes whenever one of the market's files does."""
    remote = [list_remote(place) for place in market.locations() if is_remote(place)]
    local = market.relocated(lambda place: None if is_remote(place) else place)
    stats = {file.name: file.path.stat() for file in dump_files(local)}
    return fingerprint(remote, {name: (s.st_size, s.st_mtime_ns) for name, s in stats.items()})


def in_transfer(market: Market) -> bool:
    """Whether a download is under way, in the folders where dumps are looked for."""
    for place in market.locations():
        for parent, folders, files in os.walk(place):
            if is_workspace(Path(parent)):
                folders.clear()
            elif any(name.lower().endswith(IN_TRANSFER) for name in (*folders, *files)):
                return True
            folders[:] = [name for name in folders if not is_clutter(name)]
    return False


def observe(market: Market, last: Sighting | None, now: float) -> tuple[Sighting, bool]:
    """The new sighting, and whether the dumps have now lain unchanged long enough for a run."""
    listing = listing_of(market)
    if last is None or last.listing != listing:
        return Sighting(listing=listing, since=now), False
    settled = now - last.since >= market.settings.arrival_quiet_seconds
    if last.requested or not settled or in_transfer(market):
        return last, False
    return last.model_copy(update={"requested": True}), True
