"""Puts the published reports where people open them, and says which are out of date."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from reviews_dag.report.outline import Section, headlines, sections
from reviews_dag.report.rendering import render
from reviews_dag.report.steps import PAGE_FILE, REPORT, SHARD_FOLDER_PREFIX
from reviews_dag.storage.atomic import UNFINISHED, atomic_path, remove, share_file, write_text
from reviews_dag.storage.manifest import Manifest, StepResult
from reviews_dag.storage.workspace import Workspace

# Where a market's page takes the warning. Text from the data cannot hold it, being escaped.
_NOTICE_SLOT = "<!-- notice -->"


@dataclass(frozen=True)
class _Listing:
    """A market as the index shows it. `stale` gives the date of each section that is."""

    manifest: Manifest
    report: StepResult | None
    is_stale: bool
    stale: dict[str, datetime]
    headlines: list[Section]


def publish_site(workspace: Workspace) -> None:
    """Brings `report/` in line with the published markets. Call it under the workspace's lock.

    Every page is swapped in whole, and after the files that it loads.
    """
    listings = []
    for name in workspace.published_markets():
        market = workspace.market(name)
        listing = _listing(market.manifest())
        listings.append(listing)
        if listing.report:
            notice = render("stale_notice.html", listing=listing) if listing.is_stale else ""
            built = market.path / listing.report.folder / REPORT.name
            _publish_market(built, workspace.report / name, notice)
    _write_if_changed(workspace.report / PAGE_FILE, render("index.html", listings=listings))
    for leftover in list(workspace.report.glob(f"**/{UNFINISHED}*")):
        remove(leftover)


def _listing(manifest: Manifest) -> _Listing:
    report = manifest.producers().get(REPORT.name)
    stale_steps = manifest.stale_steps()
    outline = sections(manifest)
    dates = {
        section.title: [r.built_at for r in section.results if r.step in stale_steps]
        for section in outline.values()
    }
    return _Listing(
        manifest=manifest,
        report=report,
        is_stale=bool(stale_steps),
        stale={title: min(built) for title, built in dates.items() if built},
        headlines=[section for section in headlines(outline) if not dates[section.title]],
    )


def _publish_market(built: Path, target: Path, notice: str) -> None:
    shard_folders = {path.name for path in built.iterdir() if path.is_dir()}
    for name in shard_folders:
        if not (target / name).exists():
            with atomic_path(target / name) as draft:
                shutil.copytree(built / name, draft, copy_function=share_file)
    page = (built / PAGE_FILE).read_text(encoding="utf-8")
    _write_if_changed(target / PAGE_FILE, page.replace(_NOTICE_SLOT, notice, 1))
    for old in list(target.glob(f"{SHARD_FOLDER_PREFIX}*")):
        if old.name not in shard_folders:
            # Renamed first: a half-deleted folder must not be taken for a whole one.
            remove(old.rename(old.with_name(UNFINISHED + old.name)))


def _write_if_changed(target: Path, text: str) -> None:
    if not target.exists() or target.read_bytes() != text.encode():
        write_text(target, text)
