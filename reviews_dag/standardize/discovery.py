"""Finds a market's dump files and the portal that each belongs to."""

from dataclasses import dataclass
from pathlib import Path

from reviews_dag.config import Market


@dataclass(frozen=True)
class DumpFile:
    path: Path
    name: str
    portal: str | None


def dump_files(market: Market) -> list[DumpFile]:
    """Every file of the market, in a fixed order. `portal` is None where the format names it."""
    roots = [(name, portal.path) for name, portal in market.portals.items()]
    found = []
    for portal, location in [*roots, (None, market.path)]:
        if location is None:
            continue
        root = Path(location)
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            parts = (path.name,) if path == root else path.relative_to(root).parts
            if path.is_file() and not any(part.startswith(".") for part in parts):
                folder = parts[0] if len(parts) > 1 else None
                found.append(DumpFile(path, "/".join(parts), portal or folder))
    return found
